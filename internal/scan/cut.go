package scan

import "slices"

// A Summary is what Cut has seen on its way.
type Summary struct {
	Lines  int
	Quoted bool // there is a double quote
	// Printable is set only if no byte is below a space, but for those that were asked for. It may be unset even then.
	Printable bool
}

// Cut is Offsets for the separators and line ends of some rows, with their summary. Where it can, it takes one
// pass for both, in which the summary costs next to nothing (BenchmarkCut).
func Cut(buf []uint32, data []byte, sep, end byte) ([]uint32, Summary) {
	return cut(slices.Grow(buf[:0], len(data)+chunk), data, sep, end)
}

func cutInTwoPasses(buf []uint32, data []byte, sep, end byte) (_ []uint32, s Summary) {
	s.Lines, s.Quoted = Count(data, end, '"')
	return Offsets(buf, data, sep, end), s
}
