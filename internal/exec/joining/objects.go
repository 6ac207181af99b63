package joining

// A join that prints JSON, of which a side is JSON too. Its objects may each have other members, so there is no list of
// columns: each text is the members that its row has.
//
// The first rows stand for the rest where something must: a side with no match has the members of its first row, and a
// member of RIGHT gives way to a name of LEFT's first row. If a later row of LEFT brings a name that RIGHT prints, its text
// is marked, and the name is mended in each line that it makes.

import (
	"bytes"
	"slices"
	"strconv"
	"sync"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/engine/join"
	"github.com/millrace/millrace/internal/format/rawjson"
	"github.com/millrace/millrace/internal/format/row"
)

const (
	// mark stands in place of a line's opening brace. No JSON holds it.
	mark = 0x01
	// mostNames bounds the memory for RIGHT's names.
	mostNames = 10_000
)

// An objectLayout is the layout for such a join. Names are as JSON spells them, less their quotes.
type objectLayout struct {
	kind       join.Kind
	leftKey    []string
	leftOthers []byte          // those members of LEFT's first row, with the fill for their values
	taken      map[string]bool // the names of both

	mu         sync.Mutex
	rightNames map[string]bool // as they are printed; nil if they are not known
}

// layOutObjects sets the run's layout and shape.
func (r *run) layOutObjects() (err error) {
	l, shape := &objectLayout{kind: r.Kind, taken: map[string]bool{}}, &r.engine.Shape
	r.layout, *shape = l, join.Shape{Pieces: 1, End: []byte("\n")}
	if !r.Kind.Pairs() {
		return nil
	}
	shape.End, shape.Mend, shape.Suspect[mark] = []byte("}\n"), mendObject, true
	if !r.Sorted { // a merge reads LEFT before it has seen all of RIGHT
		l.rightNames = map[string]bool{}
	}
	fill := []byte("null")
	if r.left.Fill != nil {
		if fill, err = row.AppendJSON(nil, []byte(*r.left.Fill), batch.String); err != nil {
			return err
		}
	}
	left, right := l.newObjectTexts(r.left), l.newObjectTexts(r.right)
	l.leftKey = left.key
	for _, name := range left.key {
		l.taken[name] = true
	}
	for _, name := range left.firstNames() {
		if !l.taken[name] {
			l.leftOthers, l.taken[name] = append(appendName(l.leftOthers, name), fill...), true
		}
	}
	right.object = r.right.firstObject
	for _, name := range right.firstNames() {
		if !slices.Contains(right.key, name) {
			shape.Fill = append(appendName(shape.Fill, right.printedName(name)), fill...)
		}
	}
	return nil
}

// appendName appends what stands before a value, with a comma in front.
func appendName[Text string | []byte](dst []byte, name Text) []byte {
	return append(append(append(dst, `,"`...), name...), `":`...)
}

func spell(name string) string {
	quoted, _ := row.AppendJSONString(nil, []byte(name))
	return string(quoted[1 : len(quoted)-1])
}

// numbered returns name or, if that is taken, the first of name_2, name_3 and so on that is not.
func numbered(name string, isTaken func(string) bool) string {
	free := name
	for n := 2; isTaken(free); n++ {
		free = name + "_" + strconv.Itoa(n)
	}
	return free
}

// mendObject is the Mend of the shape: it gives each member of a marked line a name of its own.
func mendObject(dst []byte, start int) []byte {
	object := append(append([]byte{'{'}, dst[start+1:]...), '}')
	dst = dst[:start]
	seen := map[string]bool{}
	for name, value := range rawjson.Items(object) {
		free := numbered(string(name), func(name string) bool { return seen[name] })
		dst, seen[free] = append(appendName(dst, free), value...), true
	}
	if len(dst) == start {
		return append(dst, "{}\n"...)
	}
	dst[start] = '{'
	return append(dst, "}\n"...)
}

// objectTexts is the textMaker of an objectLayout.
type objectTexts struct {
	*objectLayout
	side    *side
	key     []string
	columns []string          // if the side is a table
	renamed map[string]string // for the names of RIGHT that have been seen

	batch   *row.Batch
	object  []byte // the current row
	others  []byte
	values  [][]byte // of the key's members
	printed batch.Builder
	spans   []batch.Span
}

func (l *objectLayout) newTextMaker(s *side, _ *row.Reader) textMaker { return l.newObjectTexts(s) }

func (l *objectLayout) newObjectTexts(s *side) *objectTexts {
	t := &objectTexts{objectLayout: l, side: s, renamed: map[string]string{}, values: make([][]byte, len(s.columns))}
	for i := 0; !s.hasObjects() && i < s.Width; i++ {
		t.columns = append(t.columns, spell(s.Table.Columns.Name(i)))
	}
	t.columns = row.Distinct(t.columns)
	for _, column := range s.columns {
		if column < len(t.columns) {
			t.key = append(t.key, t.columns[column])
		} else {
			t.key = append(t.key, spell(s.Table.Columns.Name(column)))
		}
	}
	return t
}

func (t *objectTexts) firstNames() []string {
	if t.side.firstObject == nil {
		return t.columns
	}
	var names []string
	for name := range rawjson.Items(t.side.firstObject) {
		names = append(names, string(name))
	}
	return names
}

func (t *objectTexts) load(b *row.Batch) { t.batch = b }

func (t *objectTexts) release() {
	t.printed, t.object, t.others = batch.Builder{}, nil, nil
	clear(t.values)
}

func (t *objectTexts) texts(rows []uint32) (batch.Column, error) {
	b := t.batch
	if !t.kind.Pairs() {
		t.spans = t.spans[:0]
		for _, r := range rows {
			t.spans = append(t.spans, b.Row(int(r)))
		}
		return batch.Column{Data: b.Data, Spans: t.spans}, nil
	}
	t.printed.Reset()
	for _, r := range rows {
		text, err := t.printed.Data, t.read(int(r))
		switch {
		case err != nil:
		case t.side.isRight:
			text, err = t.appendRight(text, int(r))
		default:
			text = t.appendLeft(text)
		}
		if err != nil {
			return batch.Column{}, b.Fault(int(r), err)
		}
		t.printed.Add(text)
	}
	return t.printed.Done(), nil
}

// read makes an object of a row, with no blanks.
func (t *objectTexts) read(r int) (err error) {
	b := t.batch
	if t.side.hasObjects() {
		t.object = rawjson.AppendCompact(t.object[:0], b.Text(b.Row(r)))
		return nil
	}
	t.object = append(t.object[:0], '{') // Items does not mind the comma that follows
	for i := 0; i < len(t.columns) && err == nil; i++ {
		t.object, err = row.AppendJSON(appendName(t.object, t.columns[i]), b.Text(b.Field(r, i)), b.Type(r, i))
	}
	t.object = append(t.object, '}')
	return err
}

func (t *objectTexts) keyIndex(name []byte) int {
	for i, key := range t.key {
		if key == string(name) {
			return i
		}
	}
	return -1
}

// appendLeft appends the key's members, unless they are nested, and then the others.
func (t *objectTexts) appendLeft(dst []byte) []byte {
	start, opening := len(dst), byte('{')
	clear(t.values)
	t.others = t.others[:0]
	for name, value := range rawjson.Items(t.object) {
		if i := t.keyIndex(name); i >= 0 {
			t.values[i] = value
			continue
		}
		if t.others = append(appendName(t.others, name), value...); (t.rightNames == nil || t.rightNames[string(name)]) && !t.taken[string(name)] {
			opening = mark
		}
	}
	for i, value := range t.values {
		if value != nil {
			dst = append(appendName(dst, t.key[i]), value...)
		}
	}
	if dst = append(dst, t.others...); len(dst) == start {
		return append(dst, mark) // a comma would follow the brace
	}
	dst[start] = opening
	return dst
}

func (t *objectTexts) appendRight(dst []byte, r int) (_ []byte, err error) {
	if b := t.batch; t.kind.KeepsRight() {
		var start int
		dst, start = join.OpenPiece(dst)
		for i := 0; i < len(t.key) && err == nil; i++ {
			field := t.side.columns[i]
			dst, err = row.AppendJSON(appendName(dst, t.leftKey[i]), b.Text(b.Field(r, field)), b.Type(r, field))
		}
		if dst = append(dst, t.leftOthers...); err != nil {
			return nil, err
		}
		dst[start] = '{'
		join.ClosePiece(dst, start)
	}
	for name, value := range rawjson.Items(t.object) {
		if t.keyIndex(name) >= 0 {
			continue
		}
		printed, known := t.renamed[string(name)]
		if !known || len(printed) > len(name) && bytes.Contains(t.object, []byte(printed)) {
			printed = t.printedName(string(name))
		}
		dst = append(appendName(dst, printed), value...)
	}
	return dst, nil
}

// printedName returns what a member of the current row of RIGHT is called in the output.
func (t *objectTexts) printedName(name string) string {
	if len(t.renamed) < mostNames {
		t.renamed[name] = numbered(name, func(name string) bool { return t.taken[name] })
	}
	printed := numbered(name, func(free string) bool {
		return t.taken[free] || free != name && (slices.Contains(t.columns, free) || t.object != nil && rawjson.Seek(t.object, []string{free}) != nil)
	})
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.rightNames) >= mostNames {
		t.rightNames = nil
	} else if t.rightNames != nil {
		t.rightNames[printed], t.rightNames[t.renamed[name]] = true, true
	}
	return printed
}
