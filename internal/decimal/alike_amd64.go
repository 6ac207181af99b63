package decimal

// As a rule all the numbers of a column have equally many decimals. Once each is moved to the end of its word, the
// point then lies in a known byte, where it needs no search and is passed over by the weights of the digits.
// That halves the work of word_amd64.s. BenchmarkParseFields times it.

import (
	"math"

	"github.com/millrace/millrace/internal/scan"
)

// A wordForm is how 8 bytes of such numbers are read.
type wordForm struct {
	point              uint64 // turns the point into a 0, after the digits have become 0 to 9
	most               uint64 // the highest that each byte may then be
	pairs, fours, half uint64 // the weights that join two digits, two pairs and two fours
	whole              uint64 // that of the word before this one
}

// formWith returns the form that has its point before so many bytes, or none if that is not 0 to 7.
func formWith(decimals int, point byte) wordForm {
	f := wordForm{most: 9 * ones, pairs: 0x010a010a010a010a, fours: 0x0001006400010064, half: 1e4, whole: 1e8}
	if uint(decimals) >= 8 {
		return f
	}
	at := 7 - decimals
	f.point, f.most, f.whole = uint64(point^'0')<<(8*at), f.most&^(0xff<<(8*at)), 1e7
	if at&1 != 0 {
		f.pairs -= (10 - 1) << (8 * (at - 1))
	}
	if at&2 != 0 {
		f.fours -= (100 - 10) << (8 * (at & 4))
	}
	if at&4 != 0 {
		f.half = 1e3
	}
	return f
}

// parseAlike does the work of ParseFields for the first fields, while they are numbers with the scale of the first.
// It returns how many it did.
func parseAlike(dst []Small, data []byte, bounds []uint32, stride int, point byte) (done int) {
	fours := len(dst) &^ 3
	if fours == 0 || !scan.HasAVX2 || len(data) > math.MaxInt32 {
		return 0
	}
	_ = data[bounds[(fours-1)*stride+1]+7] // the last byte that is loaded, where bounds ascend
	first, scale, decimals := data[bounds[0]+1:bounds[1]], 0, -1
	for i, b := range first[:min(len(first), ShortField)] {
		if b == point {
			scale, decimals = len(first)-1-i, len(first)-1-i
		}
	}
	if decimals == 0 || len(first) > ShortField { // with no decimals, a point alone would pass
		return 0
	}
	forms := [2]wordForm{formWith(decimals, point), formWith(decimals-8, point)}
	if len(first) <= 8 {
		done = parseAlikeAVX2(dst[:fours], data, &bounds[0], stride, &forms, scale)
	}
	if done < fours {
		done += parseLongAlikeAVX2(dst[done:fours], data, &bounds[done*stride], stride, &forms, scale)
	}
	return done
}

// parseAlikeAVX2 also stops at a field of over 8 bytes.
//
//go:noescape
func parseAlikeAVX2(dst []Small, data []byte, bounds *uint32, stride int, forms *[2]wordForm, scale int) int

// parseLongAlikeAVX2 stops at one of over 16, or too near the end of data.
//
//go:noescape
func parseLongAlikeAVX2(dst []Small, data []byte, bounds *uint32, stride int, forms *[2]wordForm, scale int) int
