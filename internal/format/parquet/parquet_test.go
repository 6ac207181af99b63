package parquet

// These tests write files and read them again. Those in test/parquet hold both ends to pyarrow and DuckDB.

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go/format"
	"pgregory.net/rapid"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/datatype"
	"github.com/millrace/millrace/internal/decimal"
	"github.com/millrace/millrace/internal/io/spill"
	"github.com/millrace/millrace/internal/sys/parallel"
)

const testLimit = 1 << 20

// write returns a file of the given columns, in row groups of so many rows. An empty text is missing.
//
// The file is written to a stream and to a draft, which must come to the same.
func write(columns []Column, values [][]string, groupRows int) ([]byte, error) {
	var streamed bytes.Buffer
	var drafted memoryDraft
	err := errors.Join(writeTo(&drafted, slices.Clone(columns), values, groupRows), writeTo(&streamed, columns, values, groupRows))
	if err == nil && !bytes.Equal(streamed.Bytes(), drafted.Bytes()) {
		err = errors.New("a draft differs from a stream")
	}
	return streamed.Bytes(), err
}

type memoryDraft struct{ bytes.Buffer }

func (d *memoryDraft) ReadAt(p []byte, offset int64) (int, error) {
	return bytes.NewReader(d.Bytes()).ReadAt(p, offset)
}

func (d *memoryDraft) Retract() error {
	d.Reset()
	return nil
}

func writeTo(out io.Writer, columns []Column, values [][]string, groupRows int) error {
	w := NewWriter(out, columns, '.', Resources{Memory: 1 << 30, Workers: 2, Spill: spill.Options{}})
	w.groupSize = 0
	for first := 0; first < len(values[0]); first += groupRows {
		var rows Rows
		for i, texts := range values {
			var b batch.Builder
			for _, text := range texts[first:min(first+groupRows, len(texts))] {
				b.Add(append(b.Data, text...))
			}
			if err := rows.Add(i, new(b.Done()), false); err != nil {
				return err
			}
		}
		if err := w.Write(&rows); err != nil {
			return err
		}
	}
	return w.Close()
}

func open(file []byte) (*File, error) {
	return Open("x.parquet", bytes.NewReader(file), int64(len(file)), testLimit)
}

func allOf(f *File) (picks []Pick) {
	for i := range f.Columns {
		pick, _ := f.Pick(i)
		picks = append(picks, pick)
	}
	return picks
}

// read returns the texts of each pick. It also holds the numbers and the dictionaries to them.
func read(f *File, picks []Pick, taskSize int) ([][]string, error) {
	type task struct {
		Task
		values [][]string
	}
	scan, all := Scan{File: f, TaskSize: taskSize, Picks: func() []Pick { return picks }}, make([][]string, len(picks))
	return all, parallel.Ordered(3, func(t *task) (more bool, err error) {
		t.Task, more, err = scan.Next()
		return more, err
	}, func() func(*task) error {
		r := Reader{Point: '.'}
		return func(t *task) error {
			t.values = make([][]string, len(picks))
			for r.Load(t.Task); ; {
				if more, err := r.Next(); !more {
					return err
				}
				for i := range picks {
					t.values[i] = append(t.values[i], textsOf(&r, i)...)
				}
			}
		}
	}, func(t *task) error {
		t.Release()
		for i := range all {
			all[i] = append(all[i], t.values[i]...)
		}
		return nil
	})
}

func textsOf(r *Reader, i int) (texts []string) {
	var column batch.Column
	r.Column(&column, i, nil)
	numbers, isNumeric := r.Numbers(i, nil)
	dict, isCoded := r.Dictionary(i, nil)
	for at := range r.Len() {
		text := string(column.At(at))
		if isNumeric && !sameNumber(numbers[at], text) || isCoded && string(dict.Values.At(int(dict.Indices[at]))) != text {
			text += " differs from its number, or in the dictionary"
		}
		texts = append(texts, text)
	}
	return texts
}

func sameNumber(n decimal.Small, text string) bool {
	parsed := decimal.ParseSmall(append(make([]byte, 0, len(text)+8), text...), '.')
	return n == parsed || n != decimal.None && parsed != decimal.None && n.Cmp(parsed) == 0
}

func roundTrip(t interface{ Fatal(...any) }, c Column, values []string, groupRows, taskSize int) (*File, []string) {
	file, err := write([]Column{c}, [][]string{values}, groupRows)
	if err != nil {
		t.Fatal(err)
	}
	f, err := open(file)
	if err != nil {
		t.Fatal(err)
	}
	got, err := read(f, allOf(f), taskSize)
	if err != nil {
		t.Fatal(err)
	}
	return f, got[0]
}

func drawType(t *rapid.T, depth int) datatype.Type {
	kind := rapid.SampledFrom([]datatype.Kind{datatype.Decimal, datatype.Text, datatype.Text, datatype.Struct, datatype.List, datatype.Map}).Draw(t, "kind")
	switch {
	case kind == datatype.Decimal:
		precision := rapid.IntRange(1, 76).Draw(t, "precision")
		return datatype.Type{Kind: kind, Precision: precision, Scale: rapid.IntRange(0, precision).Draw(t, "scale")}
	case kind == datatype.Text || depth == 0:
		types := []datatype.Type{bare[format.Boolean], bare[format.Int96], bare[format.Float], bare[format.Double]}
		for _, s := range spellings() {
			if s.Kind != datatype.Empty && s.Kind != datatype.JSON {
				types = append(types, s.Type)
			}
		}
		return rapid.SampledFrom(types).Draw(t, "type")
	}
	fields := make([]datatype.Field, map[datatype.Kind]int{datatype.Struct: 3, datatype.List: 1, datatype.Map: 2}[kind])
	for i := range fields {
		fields[i] = datatype.Field{Name: `"` + strconv.Itoa(i), Type: drawType(t, depth-1), Required: rapid.Bool().Draw(t, "required")}
	}
	fields[0].Required = fields[0].Required || kind == datatype.Map
	return datatype.Type{Kind: kind, Fields: fields}
}

// appendRandom appends a value of a node, as JSON if it lies inside another.
func appendRandom(dst []byte, random *rand.Rand, s *schema, n *node, inside bool) []byte {
	kind := n.Type.Kind
	switch {
	case !n.Required && random.IntN(5) == 0:
		return append(dst, map[bool]string{true: "null"}[inside]...)
	case len(n.children) == 0:
		return appendRandomLeaf(dst, random, s.leaves[n.from], inside)
	}
	var items []string
	for i := 0; kind == datatype.Struct && i < len(n.children); i++ {
		items = append(items, string(appendRandom(append(appendString(nil, n.children[i].Name), ':'), random, s, n.children[i], true)))
	}
	for kind != datatype.Struct && random.IntN(3) > 0 {
		item := appendRandom(nil, random, s, n.children[0], true)
		if kind == datatype.Map {
			if item[0] != '"' {
				item = appendString(nil, item)
			}
			item = appendRandom(append(item, ':'), random, s, n.children[1], true)
		}
		items = append(items, string(item))
	}
	return fmt.Appendf(dst, "%c%s%c", brackets(kind)[0], strings.Join(items, ","), brackets(kind)[1])
}

func appendRandomLeaf(dst []byte, random *rand.Rand, l *leaf, inside bool) []byte {
	for {
		value := make([]byte, max(l.size, 1))
		for range random.IntN(2 * len(value)) {
			value[random.IntN(len(value))] = "\x01\x01\x7f\xffa\"\n"[random.IntN(7)]
		}
		if l.Kind == datatype.Time || l.IsWide() || l.Kind == datatype.Decimal && random.IntN(2) == 0 {
			value, _ = l.appendValue(nil, l.AppendInt(nil, random.Int64N(10), '.'), '.')
		}
		if len(value) == 0 || l.Kind == datatype.Text && value[0] == 0xff {
			continue
		}
		text := l.appendText(nil, value, '.')
		if back, fits := l.appendValue(nil, text, '.'); !fits || !bytes.Equal(l.appendText(nil, back, '.'), text) {
			continue
		}
		if inside && TypeOf(l.Kind, text) == batch.String {
			return appendString(dst, text)
		}
		return append(dst, text...)
	}
}

func TestAColumnKeepsItsTypeAndValues(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		typ := drawType(t, 3)
		s, random := leavesOf("c", typ), rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		values := make([]string, rapid.IntRange(0, 400).Draw(t, "rows"))
		for i := range values {
			values[i] = string(appendRandom(nil, random, s, s.columns[0], false))
		}
		f, got := roundTrip(t, Column{Name: "c", Type: &typ}, values, rapid.IntRange(50, 400).Draw(t, "group"), rapid.IntRange(1, 5000).Draw(t, "task"))
		if !f.Columns[0].Type.Equal(&typ) || !slices.Equal(got, values) {
			t.Fatalf("wrote %+v: %q\nread %+v: %q", typ, values, f.Columns[0].Type, got)
		}
	})
}

func TestALateValueChangesEarlierRowGroups(t *testing.T) {
	small := &datatype.Type{Kind: datatype.Integer, Bits: 8}
	list := &datatype.Type{Kind: datatype.List, Fields: []datatype.Field{{Type: *small}}}
	for _, c := range []struct {
		inherited           *datatype.Type
		values, wanted, typ string
	}{
		{nil, "1|2||2.50|3", "1.00|2.00||2.50|3.00", "decimal(18,2)"},
		{nil, "1|2.50|2.5|3|-0.125||n/a", "", "text"},
		{nil, "||||2026-01-31", "", "date"},
		{nil, "1|2|99999999999999999999", "", "decimal(38,0)"},
		{nil, "a|b|\xe9", "", "bytes"},
		{nil, "||", "", "text"},
		{small, "1|2|300", "", "integer"},
		{small, "1|2|007", "", "text"},
		{list, "[1]|[]|[300]", "", "text"},
		{&datatype.Type{Kind: datatype.Float, Bits: 32}, "0.5|1|0.30000000000000004", "0.50000000000000000|1.00000000000000000|0.30000000000000004", "decimal(18,17)"},
	} {
		f, got := roundTrip(t, Column{Name: "c", Type: c.inherited}, strings.Split(c.values, "|"), 2, 100)
		if c.wanted == "" {
			c.wanted = c.values
		}
		if typ := f.Columns[0].Type.String(); strings.Join(got, "|") != c.wanted || typ != c.typ {
			t.Errorf("%q came back as %s %q, want %s %q", c.values, typ, got, c.typ, c.wanted)
		}
	}
}

func TestTasksShareLargeRowGroups(t *testing.T) {
	const rows = 150_000
	list := datatype.Type{Kind: datatype.List, Fields: []datatype.Field{{Type: bare[format.Int32]}}}
	values := [][]string{make([]string, rows), make([]string, rows), make([]string, rows)}
	for r := range rows {
		if values[0][r] = "k" + strconv.Itoa(r%77); r%11 != 0 {
			values[1][r], values[2][r] = strconv.Itoa(r*r), "["+strings.Repeat("1,", r%3)+strconv.Itoa(r)+"]"
		}
	}
	file, err := write([]Column{{Name: "a"}, {Name: "b"}, {Name: "c", Type: &list}}, values, rows)
	if err != nil {
		t.Fatal(err)
	}
	f, _ := open(file)
	got, err := read(f, allOf(f), 30_000)
	if err != nil || !slices.EqualFunc(got, values, slices.Equal) {
		t.Errorf("the rows differ; error %v", err)
	}

	// Late columns pass over batches and whole pages.
	scan, random := Scan{File: f, TaskSize: 1 << 20, Picks: func() []Pick { return allOf(f) }}, rand.New(rand.NewPCG(1, 2))
	r := Reader{Point: '.', Late: func(int) bool { return true }}
	for task, more, _ := scan.Next(); more; task, more, _ = scan.Next() {
		r.Load(task)
		for more, err = r.Next(); more; more, err = r.Next() {
			if r.Before() < rows/2 || random.IntN(3) == 0 {
				continue
			}
			err = r.Fetch()
			for i := range values {
				if err != nil || !slices.Equal(textsOf(&r, i), values[i][r.Before():][:r.Len()]) {
					t.Fatalf("column %d differs from row %d on; error %v", i, r.Before(), err)
				}
			}
		}
		if task.Release(); err != nil {
			t.Fatal(err)
		}
	}
}

func TestBoundsHoldEveryValue(t *testing.T) {
	double, stamp := &bare[format.Double], &datatype.Type{Kind: datatype.Timestamp, Scale: 3, UTC: true}
	long := strings.Repeat("é", 40)
	for _, c := range []struct {
		typ            *datatype.Type
		values, wanted string
	}{
		{nil, "3|-10||2", "-10 3"},
		{nil, "1.5|-99999999999999999999|2", "-99999999999999999999.0 2.0"},
		{nil, "b|é|Z", "Z é"},
		{nil, long + "|" + long + "z", long[:64] + " " + long[:62] + "ê"},
		{&datatype.Type{Kind: datatype.Integer, Bits: 64, Unsigned: true}, "1|18446744073709551615", "1 18446744073709551615"},
		{double, "0|1.5", "-0 1.5"},
		{double, "1|NaN", "unknown"},
		{stamp, "2026-01-31T23:59:00Z|2026-01-31T23:59:00.5Z", "2026-01-31T23:59:00 2026-01-31T23:59:00~"},
		{&datatype.Type{Kind: datatype.Date}, "9999-12-31|10000-01-01", "unknown"},
	} {
		f, _ := roundTrip(t, Column{Name: "c", Type: c.typ}, strings.Split(c.values, "|"), 100, 100)
		got := "unknown"
		scan := Scan{File: f, Keep: func(g *Group) bool {
			if b := g.Bounds(allOf(f)[0]); b.Known {
				got = b.Min + " " + b.Max
			}
			return false
		}}
		if _, more, err := scan.Next(); more || err != nil || got != c.wanted {
			t.Errorf("%q has bounds %s, want %s; error %v", c.values, got, c.wanted, err)
		}
	}
}

func sample(t *testing.T) (file []byte, values [][]string) {
	t.Helper()
	pairs := datatype.Type{Kind: datatype.Map, Fields: []datatype.Field{{Type: datatype.Type{Kind: datatype.Text}}, {Type: bare[format.Double]}}}
	values = [][]string{{"1", "", "3", "1", "1", "1"}, {"a", "b", "c", "d", "", "f"}, {`{"x":1.5,"y.z":2}`, "{}", "", `{"x":null}`, "{}", "{}"}}
	file, err := write([]Column{{Name: "n"}, {Name: "s"}, {Name: "m", Type: &pairs}}, values, 4)
	if err != nil {
		t.Fatal(err)
	}
	return file, values
}

func TestPathsLeadIntoMaps(t *testing.T) {
	file, _ := sample(t)
	f, _ := open(file)
	x, _ := f.Pick(2, "x")
	if _, typ := f.Pick(1, "x"); typ != nil {
		t.Error("a path leads into a text")
	}
	got, err := read(f, []Pick{x, {}, Constant("c")}, 100)
	if want := `[["1.5" "" "" "" "" ""] ["" "" "" "" "" ""] ["c" "c" "c" "c" "c" "c"]]`; err != nil || fmt.Sprintf("%q", got) != want {
		t.Errorf("got %q, %v; want %s", got, err, want)
	}
}

// Pages have checksums, so only a change to a header or to the footer can go unnoticed. None may change the number of rows.
func TestNoChangedByteGivesAPanicOrAShortAnswer(t *testing.T) {
	file, values := sample(t)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	tries := 0
	for at := range file {
		for _, flip := range []byte{1, 0x10, 0x80} {
			changed := slices.Clone(file)
			changed[at] ^= flip
			tries++
			f, err := open(changed)
			var got [][]string
			if err == nil {
				got, err = read(f, allOf(f), 1000)
			}
			if err != nil && !strings.HasPrefix(err.Error(), "x.parquet: ") || err == nil && len(got[0]) != len(values[0]) {
				t.Errorf("byte %d ^ %#x: %q, error %v", at, flip, got, err)
			}
		}
	}
	if runtime.ReadMemStats(&after); (after.TotalAlloc-before.TotalAlloc)/uint64(tries) > testLimit {
		t.Errorf("%d files took %d bytes", tries, after.TotalAlloc-before.TotalAlloc)
	}
}

func TestWhatIsRefusedByItsFooter(t *testing.T) {
	file, _ := sample(t)
	withFooter := func(footer []byte) []byte {
		return slices.Concat([]byte(magic), footer, binary.LittleEndian.AppendUint32(nil, uint32(len(footer))), []byte(magic))
	}
	for wanted, content := range map[string][]byte{
		"cut off":              file[:len(file)-1],
		"encrypted":            append(slices.Clone(file[:len(file)-4]), encryptedMagic...),
		"claims 2.0 MiB":       withFooter(make([]byte, 2*testLimit)),
		"does not parse":       withFooter(bytes.Repeat([]byte{0x1c}, testLimit)), // structures within each other
		"longer than the file": []byte("PAR1\x15\x04\xff\xff\xff\xffPAR1"),
	} {
		if _, err := open(content); err == nil || !strings.Contains(err.Error(), wanted) {
			t.Errorf("got %v, want an error with %q", err, wanted)
		}
	}
}

func TestHybridMatchesTheFormatsExamples(t *testing.T) {
	// The numbers 0 to 7 in three bits each, then 5 four times.
	h := hybrid{width: 3, data: append(newBuffer(0), 0x03, 0x88, 0xc6, 0xfa, 0x08, 0x05)}
	got := make([]uint32, 9)
	if !h.skip(3) || !h.read(got) || !slices.Equal(got, []uint32{3, 4, 5, 6, 7, 5, 5, 5, 5}) || h.read(got[:1]) {
		t.Errorf("got %d", got)
	}
	// The same eight, as the first writers packed them.
	p, old := page{pageHeader: pageHeader{entries: 8}, memory: arena{file: &File{limit: testLimit}}}, hybrid{width: 3}
	if _, err := p.cutLevels(&old, format.BitPacked, []byte{0x05, 0x39, 0x77}); err != nil || !old.read(got[:8]) || !slices.Equal(got[:8], []uint32{0, 1, 2, 3, 4, 5, 6, 7}) {
		t.Errorf("got %d, %v", got, err)
	}
}
