package decimal

import (
	"encoding/binary"
	"errors"
	"math/big"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
)

func number(t *testing.T, text string) *Number {
	t.Helper()
	literal, err := Parse([]byte(text), '.', MaxDigits)
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	return new(Calc).SetLiteral(new(Number), &literal)
}

func (z *Number) rat() *big.Rat { return new(big.Rat).SetFrac(&z.coef, bigPow10(z.scale)) }

func (s Small) rat() *big.Rat { return new(Number).SetSmall(s).rat() }

func TestPrinting(t *testing.T) {
	for _, c := range []struct {
		text   string
		places int
		want   string
	}{
		{" +007.50 ", Shortest, "7.5"},
		{"-0.0", Shortest, "0"},
		{"1E6", Shortest, "1000000"},
		{"-.5e-3", Shortest, "-0.0005"},
		{"5.", Shortest, "5"},
		{"0e999999999", Shortest, "0"},
		{"9223372036854775808", Shortest, "9223372036854775808"},
		{"2.5", 0, "3"},
		{"-2.5", 0, "-3"},
		{"-0.04", 1, "0.0"},
		{"-99.95", 1, "-100.0"},
		{"0.000005", 5, "0.00001"},
		{"3", 2, "3.00"},
	} {
		format := Format{Point: '.', Places: c.places}
		if got := new(Calc).Append(nil, number(t, c.text), format); string(got) != c.want {
			t.Errorf("%q to %d places: got %s, want %s", c.text, c.places, got, c.want)
		}
	}
}

func TestQuotientsAndRoots(t *testing.T) {
	for _, c := range []struct{ x, n, quotient, root string }{
		{"9", "4", "2.25", "1.5"},
		{"2", "3", "0.666666666666667", "0.816496580927726"},
		{"1", "1073741824", "0.000000000931322574615478515625", "0.000030517578125"},
		{"1e40", "3", "3333333333333333333333333333333333333333", "57735026918962576451"},
		{"1e-20", "7", "0.00000000000000000000142857142857143", "0.0000000000377964473009227"},
		{"2.9999999999999999", "3", "1", "1"},
		{"0", "5", "0", "0"},
	} {
		var calc Calc
		x, n := number(t, c.x), number(t, c.n)
		if got := calc.AppendQuotient(nil, x, n, Plain); string(got) != c.quotient {
			t.Errorf("%s / %s: got %s, want %s", c.x, c.n, got, c.quotient)
		}
		if got := calc.AppendRoot(nil, x, n, Plain); string(got) != c.root {
			t.Errorf("root of %s / %s: got %s, want %s", c.x, c.n, got, c.root)
		}
	}
}

func TestDigitLimit(t *testing.T) {
	for text, want := range map[string]error{
		"1e999":                         nil,
		"1e1000":                        ErrTooLong,
		"1e-1000":                       nil,
		"1e-1001":                       ErrTooLong,
		"1e99999999999999999999999":     ErrTooLong,
		strings.Repeat("0", 2000) + "1": nil,
		"1." + strings.Repeat("1", 999): nil,
		strings.Repeat("1", 1001):       ErrTooLong,
	} {
		if _, err := Parse([]byte(text), '.', MaxDigits); !errors.Is(err, want) {
			t.Errorf("%.30s: got %v, want %v", text, err, want)
		}
	}
}

// anySmall draws from all Smalls, and often one that is near the largest or has no decimals.
func anySmall(random *rand.Rand) Small {
	coef := random.Int64() >> (scaleBits + random.IntN(2)*random.IntN(59))
	return pack(coef*int64(1-2*random.IntN(2)), random.IntN(2)*random.IntN(maxScale+1))
}

func TestSquareRootsAgreeWithBigInt(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 10))
	var calc Calc
	for range 3000 {
		root := new(big.Int).SetUint64(random.Uint64() >> random.IntN(64))
		root.Exp(root, big.NewInt(1+random.Int64N(4)), nil)
		calc.b.Abs(calc.b.Add(calc.b.Mul(root, root), big.NewInt(random.Int64N(3)-1)))
		if got, want := calc.sqrt(), new(big.Int).Sqrt(&calc.b); got.Cmp(want) != 0 {
			t.Fatalf("root of %v: got %v, want %v", &calc.b, got, want)
		}
	}
}

func TestArithmeticAgreesWithBigRat(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var calc Calc
	for range 20000 {
		s, u := anySmall(random), anySmall(random)
		check := func(what string, got, want *big.Rat) {
			if got.Cmp(want) != 0 {
				t.Fatalf("%s of %v and %v: got %v, want %v", what, s.rat(), u.rat(), got, want)
			}
		}
		x, y := new(Number).SetSmall(s), new(Number).SetSmall(u)
		if sum, fits := s.Add(u); fits {
			check("small sum", sum.rat(), new(big.Rat).Add(s.rat(), u.rat()))
		}
		if square, fits := s.Times(s); fits {
			check("square", square.rat(), new(big.Rat).Mul(s.rat(), s.rat()))
		}
		if want := s.rat().Cmp(u.rat()); s.Cmp(u) != want || calc.Cmp(x, y) != want {
			t.Fatalf("%v and %v compare wrongly", s.rat(), u.rat())
		}
		check("sum", calc.Add(new(Number), x, y).rat(), new(big.Rat).Add(s.rat(), u.rat()))
		check("difference", calc.Sub(new(Number), x, y).rat(), new(big.Rat).Sub(s.rat(), u.rat()))
		check("product", calc.Mul(x, x, y).rat(), new(big.Rat).Mul(s.rat(), u.rat()))
		check("text", number(t, string(s.Append(nil, Plain))).rat(), s.rat())
	}
}

// FuzzParse holds every way to read a number to the grammar and to math/big.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		"0", "-12.5", ".5", "5.", ".", "-", "-.", "1.2.3", "1,5", " 7\t", "1e3", "1e", "+1E-2", "0x10", "1_0", "--1",
		"12345678", "-1234567", "\xb9", "1\xff1", "288230376151711744", "1e-31", "NaN", "",
		"-0.0012345678901234567", "288230376151711743", "18446744073709551617", "1234567812345678.", "12345678x",
	} {
		f.Add(seed)
	}
	grammar := regexp.MustCompile(`^[ \t]*([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)[ \t]*$`)
	f.Fuzz(func(t *testing.T, text string) {
		padded := []byte(text + "99.-9.9-")
		quick, plain := ParseWord(binary.LittleEndian.Uint64(padded), len(text), '.'), ParsePlain(padded[:len(text)], '.')
		if quick != None && quick != plain {
			t.Fatalf("%q: ParseWord gives %#x, ParsePlain %#x", text, quick, plain)
		}
		literal, err := Parse([]byte(text), '.', MaxDigits)
		match := grammar.FindStringSubmatch(text)
		if (match == nil) != errors.Is(err, ErrSyntax) || err != nil && plain != None {
			t.Fatalf("%q: Parse says %v, ParsePlain %v", text, err, plain)
		}
		if err != nil {
			return
		}
		got := new(Calc).SetLiteral(new(Number), &literal).rat()
		if want, ok := new(big.Rat).SetString(match[1]); ok && got.Cmp(want) != 0 {
			t.Fatalf("%q: got %v, want %v", text, got, want)
		}
		if small, fits := literal.Small(); fits && small.rat().Cmp(got) != 0 {
			t.Fatalf("%q: the Small is %v", text, small.rat())
		}
		if plain != None && plain.rat().Cmp(got) != 0 {
			t.Fatalf("%q: ParsePlain gives %v", text, plain.rat())
		}
	})
}

func TestLongQuotientsAgreeWithBigRat(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 10))
	var calc Calc
	draw := func() *big.Int {
		n := big.NewInt(1)
		for range random.IntN(5) {
			n.Mul(n, big.NewInt([]int64{1 + random.Int64N(1e18), 1e18, 1 << 40, 5 * 5 * 5 * 5 * 5 * 5 * 5 * 5 * 5, 3}[random.IntN(5)]))
		}
		return n
	}
	for range 5000 {
		x, n := &Number{coef: *draw(), scale: random.IntN(30)}, &Number{coef: *draw()}
		exact := new(big.Rat).Quo(x.rat(), n.rat())
		places, ends := exact.FloatPrec()
		if !ends {
			whole, part, _ := strings.Cut(exact.FloatString(200), ".")
			if places = max(significant-len(whole), 0); whole == "0" {
				places = significant + len(part) - len(strings.TrimLeft(part, "0"))
			}
		}
		want := exact.FloatString(places)
		if places > 0 {
			want = strings.TrimSuffix(strings.TrimRight(want, "0"), ".")
		}
		if got := calc.AppendQuotient(nil, x, n, Plain); string(got) != want {
			t.Fatalf("%v: got %s, want %s", exact, got, want)
		}
	}
}
