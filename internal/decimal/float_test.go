package decimal

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
)

// drawFloat returns a double that is computed, typed, near a power of two, or has few bits and so may tie.
func drawFloat(random *rand.Rand) float64 {
	x := math.Exp(random.Float64()*60 - 22)
	switch random.IntN(6) {
	case 0:
		x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'e', random.IntN(16), 64), 64)
	case 1:
		x = math.Float64frombits(math.Float64bits(math.Ldexp(1, random.IntN(100)-40)) + uint64(random.IntN(5)) - 2)
	case 2:
		x = math.Float64frombits(math.Float64bits(x) &^ (1<<random.IntN(52) - 1))
	}
	return math.Copysign(x, random.Float64()-0.5)
}

func TestFromFloatIsWhatStrconvPrints(t *testing.T) {
	random, refused := rand.New(rand.NewPCG(1, 2)), 0
	const count = 300_000
	for range count {
		x, size := drawFloat(random), 64
		if random.IntN(2) == 0 {
			x, size = float64(float32(x/(1<<29))), 32
		}
		got, want := FromFloat(x, size), strconv.FormatFloat(x, 'f', -1, size)
		if got == None {
			refused++
		} else if text := string(got.Append(nil, Plain)); text != want {
			t.Fatalf("got %s, want %s", text, want)
		}
	}
	if refused > count/6 {
		t.Errorf("%d of %d were refused", refused, count)
	}
	for _, x := range []float64{math.NaN(), math.Inf(1), math.Inf(-1), math.SmallestNonzeroFloat64, math.MaxFloat64} {
		if got := FromFloat(x, 64); got != None {
			t.Errorf("%v gave %#x", x, got)
		}
	}
	if zero, tenth := FromFloat(math.Copysign(0, -1), 64), FromFloat(0.1, 64); zero != 0 || tenth != pack(1, 1) {
		t.Errorf("-0 gave %#x, and 0.1 %#x", zero, tenth)
	}
}

func TestLongFieldsAreReadAsParseReadsThem(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 20_000 {
		dst, stride, point, spoilt := make([]Small, 1+random.IntN(9)), 1+random.IntN(2), ".,"[random.IntN(2)], random.IntN(2) == 0
		data, bounds := fields(len(dst)*stride, func(dst []byte) []byte {
			text := strconv.AppendFloat(nil, drawFloat(random), "fgeE"[random.IntN(4)], -1, 64)
			text = bytes.ReplaceAll(text, []byte("."), []byte{point})
			if spoilt {
				text = slices.Insert(text, random.IntN(len(text)+1), "-.,e+0 9:/\xb5"[random.IntN(11)])
			}
			return append(dst, text...)
		})
		data = append(data, make([]byte, longerSlack)...)
		if all := ParseFields(dst, data, bounds, stride, point); all == slices.Contains(dst, None) {
			t.Fatalf("%q: all is %v for %v", data, all, dst)
		}
		for i, got := range dst {
			text := data[bounds[i*stride]+1 : bounds[i*stride+1]]
			want, usual := ParseSmall(text, point), len(text) > ShortField && len(text) <= floatDigits && !bytes.Contains(text, []byte("+"))
			if got != None && (want == None || got.Cmp(want) != 0) || got == None && !spoilt && usual && want != None && bytes.IndexByte(text, point) < ShortField {
				t.Fatalf("%q: got %#x, want %#x", text, got, want)
			}
		}
	}
}

func BenchmarkFloats(b *testing.B) {
	random, dst, doubles := rand.New(rand.NewPCG(5, 6)), make([]Small, 4096), []float64(nil)
	data, bounds := fields(len(dst), func(dst []byte) []byte {
		doubles = append(doubles, math.Exp(random.Float64()*20-5))
		return strconv.AppendFloat(dst, doubles[len(doubles)-1], 'f', -1, 64)
	})
	b.Run("text", func(b *testing.B) {
		for b.Loop() {
			ParseFields(dst, data, bounds, 1, '.')
		}
	})
	b.Run("bits", func(b *testing.B) {
		for b.Loop() {
			for i, x := range doubles {
				dst[i] = FromFloat(x, 64)
			}
		}
	})
}
