package scan

import "bytes"

const vector = 32

// alphabet holds a vector full of each letter, in halves that fit the registers.
var alphabet = func() (halves [2][13][vector]byte) {
	for i := range byte(26) {
		halves[i/13][i%13] = [vector]byte(bytes.Repeat([]byte{'a' + i}, vector))
	}
	return halves
}()

func countLetters(counts *[26]uint64, data []byte) {
	for hasAVX512BW && len(data) >= 2*vector {
		n := min(len(data)/(2*vector), 255) * 2 * vector
		countThirteenAVX512((*[13]uint64)(counts[:13]), &alphabet[0], data[:n])
		countThirteenAVX512((*[13]uint64)(counts[13:]), &alphabet[1], data[:n])
		data = data[n:]
	}
	for HasAVX2 && len(data) >= vector {
		n := min(len(data)/vector, 255) * vector
		countThirteenAVX2((*[13]uint64)(counts[:13]), &alphabet[0], data[:n])
		countThirteenAVX2((*[13]uint64)(counts[13:]), &alphabet[1], data[:n])
		data = data[n:]
	}
	if len(data) > 0 {
		countLettersPortable(counts, data)
	}
}

//go:noescape
func countThirteenAVX2(counts *[13]uint64, letters *[13][vector]byte, data []byte)

//go:noescape
func countThirteenAVX512(counts *[13]uint64, letters *[13][vector]byte, data []byte)
