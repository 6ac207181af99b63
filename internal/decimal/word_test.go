package decimal

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
)

// fields returns n fields from draw, each closed by a TAB, and their bounds.
func fields(n int, draw func(dst []byte) []byte) (data []byte, bounds []uint32) {
	bounds = []uint32{math.MaxUint32}
	for range n {
		data = draw(data)
		data, bounds = append(data, '\t'), append(bounds, uint32(len(data)))
	}
	return append(data, "12345678"...), bounds
}

func TestParseFieldsIsParsePlain(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 20000 {
		alphabet := "0123456789-.,/: \x1e\x00\xb5"[:8+random.IntN(12)]
		longest := 10 + 10*random.IntN(2)
		shortest, dst, stride, point := random.IntN(2), make([]Small, random.IntN(10)), 1+random.IntN(3), ".,"[random.IntN(2)]
		data, bounds := fields(len(dst)*stride, func(dst []byte) []byte {
			for range shortest + random.IntN(longest-2*shortest) {
				dst = append(dst, alphabet[random.IntN(len(alphabet))])
			}
			return dst
		})
		data = append(data, make([]byte, longerSlack)...)
		twin := slices.Repeat([]Small{None}, len(dst))
		parseLongerPortable(twin, data, bounds, stride, point)
		if all := ParseFields(dst, data, bounds, stride, point); all == slices.Contains(dst, None) {
			t.Fatalf("%q: all is %v for %v", data, all, dst)
		}
		for i, got := range dst {
			text := data[bounds[i*stride]+1 : bounds[i*stride+1]]
			want := ParsePlain(text, point)
			if len(text) > ShortField { // see TestLongFieldsAreReadAsParseReadsThem
				if twin[i] != None || got != None && got != want {
					t.Fatalf("%q: got %#x and %#x, want %#x", text, got, twin[i], want)
				}
			} else if got != want || twin[i] != want {
				t.Fatalf("%q: got %#x and %#x, want %#x", text, got, twin[i], want)
			}
		}
	}
}

func TestColumnsOfOneScaleAreParsedAsAnyOther(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 20000 {
		longest, dst, stride, point := 1+random.IntN(16), make([]Small, random.IntN(20)), 1+random.IntN(3), ".,"[random.IntN(2)]
		scale := random.IntN(longest)
		data, bounds := fields(len(dst)*stride, func(dst []byte) []byte {
			start := len(dst)
			for range scale + 1 + random.IntN(longest-scale) {
				dst = append(dst, byte('0'+random.IntN(10)))
			}
			if random.IntN(3) == 0 {
				dst[start] = '-'
			}
			if scale > 0 {
				dst[len(dst)-1-scale] = point
			}
			switch at := start + random.IntN(len(dst)-start); random.IntN(60) {
			case 0:
				dst[at] = "-.,/:5 \xb5"[random.IntN(8)]
			case 1:
				dst = dst[:at]
			}
			return dst
		})
		data = append(data, make([]byte, longerSlack)...)
		if all := ParseFields(dst, data, bounds, stride, point); all == slices.Contains(dst, None) {
			t.Fatalf("%q: all is %v for %v", data, all, dst)
		}
		for i, got := range dst {
			if text := data[bounds[i*stride]+1 : bounds[i*stride+1]]; got != ParsePlain(text, point) {
				t.Fatalf("%q in %q: got %#x", text, data, got)
			}
		}
	}
}

func TestAppendEight(t *testing.T) {
	for half := range uint64(10000) {
		for _, n := range []uint64{half, half * 10000, half*10000 + 9999} {
			if got := appendEight([]byte("x"), n); string(got) != "x"+strconv.FormatUint(n, 10) {
				t.Fatalf("%d: got %q", n, got)
			}
		}
	}
}

func BenchmarkParseFields(b *testing.B) {
	random, dst := rand.New(rand.NewPCG(5, 6)), make([]Small, 1000)
	for name, most := range map[string]int64{"short": 1000, "longer": 1e12} {
		data, bounds := fields(len(dst), func(dst []byte) []byte { return pack(random.Int64N(2*most)-most, 1).Append(dst, Plain) })
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				ParseFields(dst, data, bounds, 1, '.')
			}
		})
	}
}

func TestSpareCapacityChangesNoDigit(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 9))
	for range 20_000 {
		coef := random.Int64N(1e17) / int64(pow10[random.IntN(18)])
		coef -= coef % int64(pow10[random.IntN(17)])
		s, format := pack(coef*(1-2*random.Int64N(2)), random.IntN(18)), Format{Point: ',', Places: Shortest}
		if got, want := s.Append(make([]byte, 1, 1+sixteenRoom), format), s.Append(make([]byte, 1), format); string(got) != string(want) {
			t.Fatalf("got %q, want %q", got, want)
		}
	}
}

func BenchmarkAppend(b *testing.B) {
	room := make([]byte, 0, 64)
	for coef := int64(0); b.Loop(); coef += 7919 {
		pack(coef%1e10, 4).Append(room, Plain)
	}
}
