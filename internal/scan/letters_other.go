//go:build !amd64

package scan

func countLetters(counts *[26]uint64, data []byte) { countLettersPortable(counts, data) }
