package decimal

import (
	"testing"

	"github.com/millrace/millrace/internal/scan"
)

// Other tests show that the answers are right, but not that this short cut gave them.
func TestParseAlikeTakesEveryLengthAndScale(t *testing.T) {
	if !scan.HasAVX2 {
		t.Skip("it needs AVX2")
	}
	for digits := 1; digits <= 14; digits++ {
		for scale := range digits {
			sign := int64(1)
			data, bounds := fields(8, func(dst []byte) []byte {
				sign = -sign
				return pack(sign*int64(pow10[digits]-1), scale).Append(dst, Plain)
			})
			if done := parseAlike(make([]Small, 8), append(data, make([]byte, longerSlack)...), bounds, 1, '.'); done != 8 {
				t.Errorf("it took %d of %q", done, data)
			}
		}
	}
}
