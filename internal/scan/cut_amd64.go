package scan

func cut(buf []uint32, data []byte, sep, end byte) ([]uint32, Summary) {
	const filler = 'x' // it pads the last chunk, and must count for nothing
	if !HasAVX2 || hasAVX512BW || sep == filler || end == filler {
		return cutInTwoPasses(buf, data, sep, end)
	}
	whole, sparse, s := len(data)&^(chunk-1), sparseFor(len(data)), Summary{Printable: true}
	found := cutAVX2(buf[:cap(buf)], data[:whole], sparse, 0, sep, end, &s)
	last := fillers
	copy(last[:], data[whole:])
	found += cutAVX2(buf[found:cap(buf)], last[:], sparse, uint32(whole), sep, end, &s)
	return buf[:found], s
}

var fillers = [chunk]byte([]byte("xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx"))

// cutAVX2 is fillOffsetsAVX2, and adds to a summary.
//
//go:noescape
func cutAVX2(room []uint32, data []byte, sparse *[1 << 16]uint64, base uint32, sep, end byte, s *Summary) int
