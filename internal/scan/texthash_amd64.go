package scan

// The hash of n bytes is 31^n plus the sum of each byte times a power of 31. With the powers in a table, and
// zeros after them, one dot product of 32 bytes hashes any shorter key, with no branch on its length.
// It takes the partition benchmark from 0.54 s to 0.41 s, and the same over URLs from 0.36 s to 0.23 s.

// textWeights are 31^32 down to 31^0, and then the zeros.
var textWeights = func() (weights [33 + 32]int32) {
	for i, power := 32, int32(1); i >= 0; i, power = i-1, power*31 {
		weights[i] = power
	}
	return weights
}()

func fillTextHashes(hashes []int32, data []byte, spans []Span) {
	if hasAVX2 {
		fillTextHashesAVX2(hashes, data, spans, &textWeights[0])
		return
	}
	fillTextHashesPortable(hashes, data, spans)
}

//go:noescape
func fillTextHashesAVX2(hashes []int32, data []byte, spans []Span, weights *int32)
