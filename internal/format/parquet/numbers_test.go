package parquet

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/parquet-go/bitpack/unsafecast"
	"github.com/parquet-go/parquet-go/format"

	"github.com/millrace/millrace/internal/datatype"
	"github.com/millrace/millrace/internal/decimal"
)

// oneByOne returns the type that a column gets, and its texts then, by looking at each value alone.
func oneByOne(inherited *datatype.Type, values []string) (t datatype.Type, texts []string) {
	c, e := Column{Type: inherited}, encoder{}
	for _, text := range values {
		if c.Seen.Add([]byte(text), '.'); c.Type != nil && text != "" && !e.addValue(&leafWriter{leaf: leavesOf("", *c.Type).leaves[0]}, []byte(text), '.', true) {
			c.Type = nil
		}
	}
	l := leavesOf("", c.current()).leaves[0]
	for _, text := range values {
		if text != "" {
			value, _ := l.appendValue(nil, []byte(text), '.')
			text = string(l.appendText(nil, value, '.'))
		}
		texts = append(texts, text)
	}
	return c.current(), texts
}

func TestNumbersAreWrittenAsEachAloneWouldBe(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	odd := []string{"", "", "007", ".5", "-.0", "5.", "-0", "-0.00", "0", "0.0", "1.50", "-", "1e3", "0.0000001", "0.000001", "9999999999999999", "NaN"}
	types := []*datatype.Type{
		nil, nil, &bare[format.Int32], &bare[format.Int64], &bare[format.Double], &bare[format.Double], &bare[format.Float],
		{Kind: datatype.Integer, Bits: 16, Unsigned: true}, {Kind: datatype.Decimal, Precision: 9, Scale: 2}, {Kind: datatype.Decimal, Precision: 18, Scale: 8},
	}
	for range 800 {
		size, decimals, sign := math.Pow10(random.IntN(17)), random.IntN(3)*random.IntN(5), float64(random.IntN(2))/2
		values := make([]string, 1+random.IntN(30))
		for i := range values {
			values[i] = strconv.FormatFloat(math.Round((random.Float64()-sign)*size)/math.Pow10(decimals), 'f', -1, 64)
		}
		for range random.IntN(3) {
			values[random.IntN(len(values))] = odd[random.IntN(len(odd))]
		}
		inherited := types[random.IntN(len(types))]
		want, texts := oneByOne(inherited, values)
		f, got := roundTrip(t, Column{Name: "c", Type: inherited}, values, len(values), 1<<20)
		if !f.Columns[0].Type.Equal(&want) || !slices.Equal(got, texts) {
			t.Fatalf("%q as %v came back as %v %q, want %v %q", values, inherited, &f.Columns[0].Type, got, &want, texts)
		}
	}
}

func TestCodedFramesAreZstd(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var p packer
	for _, size := range []int{1, 11, 300, 96 << 10, 96<<10 + 5, pageSize} {
		for _, kinds := range []int{1, 3, 256} {
			content := make([]byte, size)
			for i := range content {
				content[i] = byte(random.IntN(kinds))
			}
			frame, got := p.appendCoded(nil, content, 0, coded), newBuffer(size)
			if err := unpack(format.Zstd, got, frame); err != nil || !bytes.Equal(got, content) || kinds == 3 && size > 100 && len(frame) > size/2 {
				t.Errorf("%d bytes of %d kinds make a frame of %d; error %v", size, kinds, len(frame), err)
			}
		}
	}
}

func TestHighBytesAreSpeltAsMatches(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 3))
	var p packer
	for _, words := range []int{1, 9, 129, 130, 2 + blockSize/8, 3 + blockSize/8, pageSize / 8} {
		for low := range 9 {
			content, high := []byte("levels"), random.Uint64()
			for range words {
				content = binary.LittleEndian.AppendUint64(content, high^random.Uint64()>>(64-8*low))
			}
			frame, got := p.appendCoded(nil, content, words, coded), newBuffer(len(content))
			if err := unpack(format.Zstd, got, frame); err != nil || !bytes.Equal(got, content) || low <= 5 && len(frame) > max(low, 1)*words+100 {
				t.Errorf("%d words that differ in %d bytes make a frame of %d; error %v", words, low, len(frame), err)
			}
		}
	}
}

func TestCodesAreNumberedAsOtherTextsAre(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 4))
	for _, kinds := range []int{1, 20, mostCodes, mostCodes + 50} {
		for _, longest := range []int{3, longestCode, longestCode + 1} {
			values := make([]string, 4*kinds+10)
			for i := range values {
				if kind := i % kinds; random.IntN(9) > 0 {
					values[i] = strconv.FormatInt(int64(kind), 36) + strings.Repeat("\x00", kind%(longest-1))
				}
			}
			text := Column{Name: "c", Type: &datatype.Type{Kind: datatype.Text}}
			if _, got := roundTrip(t, text, values, len(values), 1<<20); !slices.Equal(got, values) {
				t.Errorf("%d kinds of up to %d bytes came back changed", kinds, longest)
			}
		}
	}
}

func TestShortDoublesAreThoseThatPrintSo(t *testing.T) {
	doubles := []float64{0, math.Copysign(0, -1), 1, -2.5, 0.1, 1e-6, -1e-6, 9.99e-7, 1e-9, 0.30000000000000004, 999999999999999, 1e15, -1e15, 1 << 52, 1e300, math.NaN(), math.Inf(-1)}
	l, short := &leaf{Type: bare[format.Double]}, 0
	for scale := range 10 {
		v := vector{leaf: l, values: &values{count: len(doubles), data: unsafecast.Slice[byte](doubles)}, scale: scale}
		for i, x := range doubles {
			var got [1]decimal.Small
			if v.shortDoubles(got[:], []uint32{uint32(i)}, 0) == 0 {
				continue
			}
			if short++; string(got[0].Append(nil, decimal.Plain)) != string(l.AppendFloat(nil, x, '.')) {
				t.Errorf("%v with %d decimals is %s", x, scale, got[0].Append(nil, decimal.Plain))
			}
		}
	}
	if short != 47 {
		t.Errorf("%d were short", short)
	}
}
