package sorting

import (
	"bytes"
	"slices"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/format/guard"
	"github.com/millrace/millrace/internal/format/row"
	"github.com/millrace/millrace/internal/key"
)

// A keyer makes the key and the value of each row. Each goroutine has its own.
type keyer struct {
	*binding
	reader  *row.Reader
	cutter  *key.Cutter
	groups  *key.Cutter
	file    string // what @file stands for
	printed batch.Builder

	lines   batch.Column
	thinner *row.Thinner
	unused  int          // how many columns the thinner knows of
	firsts  []batch.Span // the keys of the records that join several rows
}

func (p *binding) newKeyer(reader *row.Reader) *keyer {
	reader.Needs = p.needs
	return &keyer{binding: p, reader: reader, cutter: key.NewCutter(p.keys), groups: key.NewCutter(p.per)}
}

// each calls use for each batch of the block that the reader has loaded.
func (k *keyer) each(use func(*row.Batch) error) error {
	k.file = row.BaseName(k.reader.Block.File)
	err := k.reader.Each(use)
	if k.reader.Block.Oversized() {
		k.cutter.Release()
		k.groups.Release()
		k.printed = batch.Builder{}
	}
	return err
}

// keysOf returns the encoded keys of each row. See key.Cutter.Read for closed, and for bad rows.
func (k *keyer) keysOf(b *row.Batch, closed bool) (*batch.Column, error) {
	keys, err := k.cutter.Read(k.reader, b, closed)
	for i := 0; i < len(k.keys) && err == nil && !k.cutter.WerePlainNumbers(); i++ {
		err = guard.Exponent(k.table, b, &k.keys[i], &k.cutter.Texts()[i])
	}
	return keys, err
}

// value returns row r as it is printed, with its end. The next call may overwrite it.
func (k *keyer) value(b *row.Batch, r int) (_ []byte, err error) {
	if k.selection == nil {
		return b.Line(r), nil
	}
	room := slices.Grow(k.printed.Data[:0], len(b.Line(r))+batch.Slack)
	k.printed.Data, err = k.printer.AppendSelected(room, b, r, k.selection, k.file)
	return k.printed.Data, err
}

// values is value for all the rows. One that cannot be printed is bad, and under --skip-bad it leaves the batch.
func (k *keyer) values(b *row.Batch) (*batch.Column, error) {
	if k.selection == nil && k.thin(b) {
		return &k.printed.Column, nil
	}
	if k.selection == nil {
		k.lines = batch.Column{Data: b.Data, Spans: b.Lines(k.lines.Spans)}
		return &k.lines, nil
	}
	k.printed.Reset()
	k.printed.Data = slices.Grow(k.printed.Data, len(b.Data)+batch.Slack)
	var bad []int
	for r := range b.Len() {
		if printed, err := k.printer.AppendSelected(k.printed.Data, b, r, k.selection, k.file); err != nil {
			bad = append(bad, r)
		} else {
			k.printed.Add(printed)
		}
	}
	k.printed.Done()
	if bad == nil {
		return &k.printed.Column, nil
	}
	return &k.printed.Column, k.reader.Reject(bad, func(r int) error {
		_, err := k.printer.AppendSelected(nil, b, r, k.selection, k.file)
		return err
	})
}

// source returns the block, and where the text of some values starts in it, if those are the rows as they came.
func (k *keyer) source(b *row.Batch, values *batch.Column) (block []byte, offset int) {
	block = k.reader.Block.Data
	if values != &k.lines || k.reader.Block.Piece != nil || !bytes.HasPrefix(block[b.Origin(0):], b.Line(0)) {
		return nil, 0 // a reader that hides columns ends each row early, in a copy
	}
	return block, b.Origin(0) - b.Row(0).Start
}

// thin prints the rows less what the next stage never looks at, if that pays.
func (k *keyer) thin(b *row.Batch) (ok bool) {
	if unused := k.Unused(); len(unused) > k.unused {
		k.thinner, k.unused = k.table.NewThinner(k.printer.UsedFields(unused)), len(unused)
	}
	k.printed.Reset()
	k.printed.Data, ok = k.thinner.Append(k.printed.Data, &k.printed.Spans, b, nil, "", "\n")
	if ok {
		k.printed.Done()
	}
	return ok
}

// records returns the key and the value of each row that is not skipped.
func (k *keyer) records(b *row.Batch) (keys, values *batch.Column, err error) {
	for keyed := -1; keyed != b.Len() && err == nil; { // a row that is skipped for its value must leave the keys too
		if keys, err = k.keysOf(b, false); err == nil {
			keyed = b.Len()
			values, err = k.values(b)
		}
	}
	return keys, values, err
}
