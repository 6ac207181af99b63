package row

import (
	"bytes"
	"encoding/json"
	"io"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/io/input"
)

func columnOf(fields []string) batch.Column {
	var c batch.Column
	for _, field := range fields {
		c.Spans = append(c.Spans, Span{Start: len(c.Data), End: len(c.Data) + len(field)})
		c.Data = append(c.Data, field...)
	}
	c.Data = slices.Grow(c.Data, input.Slack)
	return c
}

func TestColumnsPrintAsTheirFieldsDoAndForgeNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		opts := rapid.SampledFrom([]Options{
			{Format: TSV}, {Format: Format{Sep: ";"}}, {Format: Format{Sep: ";;"}}, csvOf(";"), {To: ToCSV}, {To: ToExcel}, {To: ToJSON}, {To: ToTable},
		}).Draw(t, "format")
		field := rapid.SampledFrom([]*rapid.Generator[string]{anyField, jumble(3, "a", "7", strings.Repeat("long", 9)), jumble(4, "a", "1", "é", "-", "=", ";", " ", "\t")}).Draw(t, "kind")
		rows, printer := rapid.IntRange(1, 200).Draw(t, "rows"), opts.NewPrinter([]string{"a", "2"})
		columns := make([]batch.Column, rapid.IntRange(1, 3).Draw(t, "width"))
		for i := range columns {
			columns[i] = columnOf(rapid.SliceOfN(field, rows, rows).Draw(t, "column"))
		}
		var want []byte
		good := 0
		for ; good < rows; good++ {
			var line []byte
			var err error
			for i := 0; i < len(columns) && err == nil; i++ {
				line, err = printer.Append(line, i, columns[i].At(good), batch.String)
			}
			if err != nil {
				break
			}
			want = append(want, printer.End(line, 0)...)
		}
		got, bad, err := printer.AppendColumns(nil, columns, 0, rows)
		if !bytes.Equal(got, want) || (err != nil) != (good < rows) || err != nil && bad != good {
			t.Fatalf("got %q, row %d: %v\nwant %q", got, bad, err, want)
		}
		if opts.To == ToJSON {
			checkJSON(t, got, columns)
			return
		}
		back := Options{Format: Format{Sep: printer.sep}}
		if printer.special['"'] {
			back.Syntax = CSV
		}
		read := read(string(got), back, allOfIt, plainest)
		if len(read.Rows) != good || slices.ContainsFunc(read.Rows, func(r []string) bool { return len(r) != len(columns) }) {
			t.Fatalf("%d rows of %d fields read back as %q", good, len(columns), read)
		}
	})
}

func TestTypedColumnsPrintAsTheirValuesDo(t *testing.T) {
	values := []string{"1", "-2.50", "true", "", "[1, 2]", "é", "a\xff", `"\`}
	types := []batch.Type{batch.Number, batch.Literal, batch.Literal, batch.Missing, batch.Literal, batch.String, batch.String, batch.String}
	printer := (&Options{To: ToJSON}).NewPrinter([]string{"a", `b"`, strings.Repeat("long", 9)})
	rapid.Check(t, func(t *rapid.T) {
		columns := make([]batch.Column, 3)
		for i := range columns {
			usual, odd := rapid.IntRange(0, 5).Draw(t, "usual"), rapid.IntRange(0, 30).Draw(t, "odd")
			picks := append(slices.Repeat([]int{usual}, 9), usual)
			if odd < len(values) {
				picks[rapid.IntRange(0, 9).Draw(t, "place")] = odd
			}
			var texts []string
			var kinds []batch.Type
			for _, pick := range picks {
				texts, kinds = append(texts, values[pick]), append(kinds, types[pick])
			}
			columns[i] = columnOf(texts)
			columns[i].Types = kinds
		}
		got, _, _ := printer.AppendColumns(nil, columns, 0, 10)
		if want, _, _ := printer.appendEach(nil, columns, 0, 10); !bytes.Equal(got, want) {
			t.Fatalf("got\n%swant\n%s", got, want)
		}
	})
}

func checkJSON(t *rapid.T, lines []byte, columns []batch.Column) {
	objects := json.NewDecoder(bytes.NewReader(lines))
	for r := range columns[0].Spans {
		var object map[string]string
		err := objects.Decode(&object)
		for i := range columns {
			if err != nil || len(object) != len(columns) || object[[]string{"a", "2", "3"}[i]] != string(columns[i].At(r)) {
				t.Fatalf("row %d of %s reads back as %q, %v", r, lines, object, err)
			}
		}
	}
}

func TestATableIsAlignedByWidthAndShowsControls(t *testing.T) {
	printer := (&Options{To: ToTable}).NewPrinter([]string{"city", "n", "note"})
	columns := []batch.Column{columnOf([]string{"北京", "e\u0301"}), columnOf([]string{"-5.5", ""}), columnOf([]string{"\x1b[2J\u202e\xff", ""})}
	var out strings.Builder
	err := printer.Write(&out, Top{Header: true}, func(w io.Writer) error {
		rows, _, _ := printer.AppendColumns(nil, columns, 0, 2)
		_, err := w.Write(rows)
		return err
	})
	if want := "city     n  note\n北京  -5.5  \\x1b[2J\\u202e\\xff\ne\u0301\n"; err != nil || out.String() != want {
		t.Errorf("got\n%s%v", &out, err)
	}
}

func BenchmarkAppendColumns(b *testing.B) {
	words := columnOf(strings.Fields(strings.Repeat("a wheel that turns underneath 12.50 ", 100)))
	printer := (&Options{Format: TSV}).NewPrinter(nil)
	var out []byte
	for b.Loop() {
		out, _, _ = printer.AppendColumns(out[:0], []batch.Column{words, words, words}, 0, len(words.Spans))
	}
	b.SetBytes(int64(len(out)))
}
