package shuffle

import (
	"cmp"
	"slices"

	"github.com/millrace/millrace/internal/engine/extsort"
	"github.com/millrace/millrace/internal/io/input"
	"github.com/millrace/millrace/internal/key"
	"github.com/millrace/millrace/internal/row"
)

// A keyer makes the key and the value of each row. Each goroutine has its own.
type keyer struct {
	*plan
	reader  *row.Reader
	cutter  *key.Cutter
	file    string // what @file stands for
	printed []byte

	lines, firsts []row.Span // the values of records, and the keys of those that join several rows
}

func (p *plan) newKeyer(reader *row.Reader) *keyer {
	reader.Needs = p.needs
	return &keyer{plan: p, reader: reader, cutter: key.NewCutter(p.keys)}
}

// each calls use for each batch of the block that the reader has loaded.
func (k *keyer) each(use func(*row.Batch) error) error {
	k.file = row.BaseName(k.reader.Block.File)
	err := k.reader.Each(use)
	if k.reader.Block.Oversized() {
		k.cutter.Release()
		k.printed = nil
	}
	if k.abridger != nil {
		return cmp.Or(k.abridger.Err(), err)
	}
	return err
}

// keysOf returns the encoded keys of each row. See key.Cutter.Encode for closed.
func (k *keyer) keysOf(b *row.Batch, closed bool) *row.Column {
	return k.encode(k.cutter, k.survey, b, closed)
}

// encode has a cutter encode its keys, and shows them to their survey. Keys that overlap could make many copies of
// a long line, so those are made one at a time, and abridged.
func (k *keyer) encode(cutter *key.Cutter, survey *survey, b *row.Batch, closed bool) *row.Column {
	if k.abridger == nil || len(b.Data) <= k.abridger.Limit() {
		columns, keys := cutter.Cut(b), cutter.Encode(closed)
		if k.abridger == nil || len(keys.Data) <= k.abridger.Limit() { // then no key is long enough to be abridged
			survey.see(k.reader, b, columns, cutter.WerePlainNumbers())
			return keys
		}
	}
	rows := make([][]byte, b.Len())
	cutter.EachKey(b, closed, func(i int, texts, encoded *row.Column) {
		survey.seeKey(k.reader, b, i, texts, false)
		for r := range rows {
			rows[r] = k.abridger.Append(rows[r], encoded.At(r))
		}
	})
	keys := &row.Column{}
	for _, text := range rows {
		keys.Spans = append(keys.Spans, row.Span{Start: len(keys.Data), End: len(keys.Data) + len(text)})
		keys.Data = append(keys.Data, text...)
	}
	keys.Data = slices.Grow(keys.Data, input.Slack)
	return keys
}

// value returns row r as it is printed, with its end. The next call may overwrite it.
func (k *keyer) value(b *row.Batch, r int) (_ []byte, err error) {
	if k.selection == nil {
		return b.Line(r), nil
	}
	room := slices.Grow(k.printed[:0], len(b.Line(r))+input.Slack)
	k.printed, err = k.printer.AppendSelected(room, b, r, k.selection, k.file)
	return k.printed, err
}

// add makes a record of each row.
func (k *keyer) add(to *extsort.Batch, b *row.Batch, keys *row.Column) error {
	if k.selection == nil {
		k.lines = b.Lines(k.lines)
		to.AddAll(keys.Data, keys.Spans, b.Data, k.lines)
		return nil
	}
	for r := range keys.Spans {
		value, err := k.value(b, r)
		if err != nil {
			return err
		}
		to.Add(keys.At(r), value)
	}
	return nil
}
