//go:build !amd64

package scan

func interleaveVector(dst []byte, _ []Part, from, _ int, _ []int) ([]byte, int) { return dst, from }

func (s *Set) markEachVector([]uint64, []byte, []Span) int { return 0 }
