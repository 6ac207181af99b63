package joining

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/datatype"
	"github.com/millrace/millrace/internal/engine/join"
	"github.com/millrace/millrace/internal/format/row"
	"github.com/millrace/millrace/internal/key"
	"github.com/millrace/millrace/internal/problem"
)

// A textMaker prints what one side gives to each line of the output. Each goroutine needs its own.
type textMaker interface {
	// load starts on a batch.
	load(b *row.Batch)
	// texts returns the texts of some rows of the batch, which last until the next call.
	texts(rows []uint32) (batch.Column, error)
	// release lets go of what a huge row has taken.
	release()
}

// A keyer makes the engine's rows of one side's. Each goroutine needs its own.
type keyer struct {
	textMaker
	opts     *join.Options
	side     *side
	reader   *row.Reader
	notation key.Notation

	keys    *key.Cutter
	orders  *key.Cutter   // under asof, of the key's last column, which keys then lacks
	noKeys  batch.Builder // if that leaves none
	rows    join.Rows
	numbers []uint32 // 0, 1, 2 and so on
}

func (r *run) newKeyer(s *side, reader *row.Reader) *keyer {
	reader.Needs = s.needs
	k := &keyer{
		textMaker: r.layout.newTextMaker(s, reader), opts: &r.engine, side: s, reader: reader,
		notation: key.NewNotation(s.Missing, s.DecimalComma), keys: key.NewCutter(r.Matching(s.Keys)),
	}
	if r.Kind == join.AsOf {
		k.orders = key.NewCutter(s.Keys[len(s.Keys)-1:])
	}
	return k
}

// each calls use for the rows of each batch of the reader's block. They have their Texts only if that is asked for.
func (k *keyer) each(withTexts bool, use func(*join.Rows) error) error {
	if k.reader.Block.Oversized() {
		defer k.keys.Release()
		defer k.release()
	}
	return k.reader.Each(func(b *row.Batch) error {
		if err := k.read(b, withTexts); err != nil || b.Len() == 0 {
			return err
		}
		return use(&k.rows)
	})
}

// read points k.rows at what the engine needs of a batch. Places are offsets in the block. Under --skip-bad it may take
// rows out of the batch, even all.
func (k *keyer) read(b *row.Batch, withTexts bool) (err error) {
	k.rows = join.Rows{Places: k.rows.Places[:0]}
	if err := k.checkWidths(b); err != nil {
		return err
	}
	if k.side.SkipBad {
		k.skipUnprintable(b)
	}
	if err := k.readKeys(b); err != nil || b.Len() == 0 {
		return err
	}
	for r := 0; k.side.isRight && k.opts.Unique && r < b.Len(); r++ {
		k.rows.Places = append(k.rows.Places, uint64(b.Origin(r)))
	}
	if k.load(b); withTexts && (!k.side.isRight || k.opts.Kind.Pairs()) {
		k.rows.Texts, err = k.texts(k.all(b))
	}
	return err
}

// readKeys empties the key of a row that is to match nothing or, under asof, its order.
func (k *keyer) readKeys(b *row.Batch) error {
	void := &k.rows.Keys
	for rows := -1; rows != b.Len(); { // a row that is skipped for its order must leave the keys too
		if len(k.keys.Keys) == 0 {
			k.rows.Keys = k.noKeys.Repeat("", b.Len())
		} else if err := k.encode(&k.rows.Keys, k.keys, b, false); err != nil {
			return err
		}
		if rows = b.Len(); k.orders == nil {
			break
		}
		if err := k.readOrders(b); err != nil {
			return err
		}
		void = &k.rows.Orders
		k.emptyMissing(void, k.orders)
	}
	if !k.opts.MatchEmpty {
		k.emptyMissing(void, k.keys)
	}
	return nil
}

// readOrders encodes the last column of an asof's key. Times are ordered by value, however many decimals they have.
func (k *keyer) readOrders(b *row.Batch) error {
	if k.orders.Keys[0].Kind != key.Bytes {
		return k.encode(&k.rows.Orders, k.orders, b, true)
	}
	texts := &k.orders.Cut(b)[0]
	for r, span := range texts.Spans {
		if span.End-span.Start > datatype.SecondsSize {
			texts.Spans[r].End = span.Start + len(datatype.TrimTime(texts.At(r)))
		}
	}
	k.rows.Orders = *k.orders.Encode(true)
	return nil
}

func (k *keyer) encode(dst *batch.Column, cutter *key.Cutter, b *row.Batch, closed bool) error {
	encoded, err := cutter.Read(k.reader, b, closed)
	if err == nil {
		*dst = *encoded
	}
	return err
}

// emptyMissing empties the rows of a column for which the cutter has found a missing field.
func (k *keyer) emptyMissing(column *batch.Column, cutter *key.Cutter) {
	for i := range cutter.Keys {
		order, fields := cutter.Keys[i].Order, &cutter.Texts()[i]
		if order.Notation = k.notation; order == (key.Order{}) && len(cutter.Keys) == 1 && k.orders == nil {
			return // an empty field is the empty key already
		}
		onlyEmpty := order.Missing == "" && (order.Kind != key.Number || cutter.WerePlainNumbers())
		for r, field := range fields.Spans[:len(column.Spans)] {
			if field.Start == field.End || !onlyEmpty && order.IsMissing(fields.At(r)) {
				column.Spans[r].End = column.Spans[r].Start
			}
		}
	}
}

// all returns the numbers of all rows of a batch.
func (k *keyer) all(b *row.Batch) []uint32 {
	for len(k.numbers) < b.Len() {
		k.numbers = append(k.numbers, uint32(len(k.numbers)))
	}
	return k.numbers[:b.Len()]
}

// skipUnprintable takes out the rows that the output cannot hold. Once a row has been matched it is too late for that.
func (k *keyer) skipUnprintable(b *row.Batch) {
	if k.load(b); k.side.isRight && !k.opts.Kind.Pairs() {
		return
	}
	if _, err := k.texts(k.all(b)); err == nil {
		return
	}
	why := func(r int) error {
		_, err := k.texts(k.numbers[r : r+1])
		return err
	}
	var bad []int
	for r := range b.Len() {
		if why(r) != nil {
			bad = append(bad, r)
		}
	}
	_ = k.reader.Reject(bad, why) // under --skip-bad it does not fail
}

// checkWidths refuses a row that would shift the columns after it.
func (k *keyer) checkWidths(b *row.Batch) error {
	want := k.side.Width
	if _, stride, _ := b.Grid(); k.side.Syntax == row.JSON || stride > 0 && b.Width(0) == want {
		return nil
	}
	var bad []int
	for r := range b.Len() {
		if width := b.Width(r); width > want || width < want && k.side.Fill == nil {
			bad = append(bad, r)
		}
	}
	if bad == nil {
		return nil
	}
	return k.reader.Reject(bad, func(r int) error { return k.ragged(b, r) })
}

func (k *keyer) ragged(b *row.Batch, r int) error {
	s, model := k.side, "the first row has"
	if s.Width == len(s.Table.Columns.Names) {
		model = "the names are"
	}
	if s.namedByHeader() {
		model = "the header has"
	}
	err := fmt.Errorf("a row of %s, where %s %d: %s", english.Plural(b.Width(r), "field", ""), model, s.Width, problem.Quote(b.Text(b.Row(r))))
	if b.Width(r) < s.Width {
		if cause := k.reader.WhyAbsent(r); cause != "" {
			err = problem.Hint(err, "%s", cause)
		}
		return problem.Hint(err, "--fill TEXT pads a short row")
	}
	if s.Syntax != row.CSV {
		err = problem.Hint(err, "a field that holds the separator needs quotes and --csv")
	}
	return problem.Hint(err, "if it is this row that is right, --names, --left-names or --right-names gives all the columns, and --fill pads the short rows")
}

// quoteKey shows a key that a keyer has made.
func (r *run) quoteKey(encoded []byte) string {
	return quoteFields(key.Decode(r.Matching(r.right.Keys), encoded))
}

// excerpt copies more of a field than a message shows, but not all of a huge one.
func excerpt(field []byte) []byte { return slices.Clone(field[:min(len(field), 256)]) }

func quoteFields(fields [][]byte) string {
	quoted := make([]string, len(fields))
	for i, field := range fields {
		quoted[i] = problem.Quote(field)
	}
	return strings.Join(quoted, ",")
}
