package scan

// The hash of n bytes is 31^n plus the sum of each byte times a power of 31. With the powers in a table, and
// zeros after them, one dot product of 32 bytes hashes any shorter key, with no branch on its length.

// textWeights are 31^32 down to 31^0, and then the zeros.
var textWeights = func() (weights [33 + 32]int32) {
	for i, power := 32, int32(1); i >= 0; i, power = i-1, power*31 {
		weights[i] = power
	}
	return weights
}()

// textHalves are the low and the high 16 bits of each weight, both signed, since those multiply in half the steps.
var textHalves = func() (halves [2][len(textWeights)]int16) {
	for i, weight := range textWeights {
		halves[0][i], halves[1][i] = int16(weight), int16((weight-int32(int16(weight)))>>16)
	}
	return halves
}()

func fillTextHashes(hashes []int32, data []byte, spans []Span) {
	if HasAVX2 {
		fillTextHashesAVX2(hashes, data, spans, &textWeights[0], &textHalves[0][0])
		return
	}
	fillTextHashesPortable(hashes, data, spans)
}

//go:noescape
func fillTextHashesAVX2(hashes []int32, data []byte, spans []Span, weights *int32, halves *int16)
