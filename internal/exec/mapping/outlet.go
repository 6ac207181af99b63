package mapping

// What happens to printed rows on their way out, in input order: repeats are dropped, and the rest are counted.

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/engine/distinct"
	"github.com/millrace/millrace/internal/engine/extsort"
	"github.com/millrace/millrace/internal/exec/piece"
	"github.com/millrace/millrace/internal/format/parquet"
	"github.com/millrace/millrace/internal/format/rawjson"
	"github.com/millrace/millrace/internal/format/row"
)

// An outlet takes the lines of the sinks.
type outlet struct {
	w        io.Writer
	file     *parquet.Writer // if set, takes their rows
	printer  *row.Printer
	distinct *distinct.Filter // or nil
	objects  bool             // see keysObjects
	ends     []uint32
	lines    batch.Column
}

func (s *Steps) newOutlet(p *piece.Piece, w io.Writer) *outlet {
	o := &outlet{w: w, printer: s.Printer, objects: s.keysObjects()}
	if s.limit != nil {
		o.w = &limiter{w: w, printer: s.Printer, left: s.limit.Rows}
	}
	if s.Distinct != nil {
		o.distinct = distinct.New(extsort.Options{Memory: p.Memory, Workers: p.Workers, Spill: p.Spill}, o.w)
	}
	return o
}

// write takes a sink's lines, and as many of its keys. A sink with no keys has rows that are their own.
func (o *outlet) write(out *sink) error {
	if o.file != nil {
		return o.file.Write(&out.rows)
	}
	if o.distinct == nil {
		_, err := o.w.Write(out.lines)
		return err
	}
	if o.objects && len(out.keys.Spans) == 0 {
		out.keyObjects()
	}
	out.lines = slices.Grow(out.lines, batch.Slack)
	o.ends = o.printer.RowEnds(o.ends, out.lines)
	if len(out.keys.Spans) == 0 {
		o.lines.Data, o.lines.Spans = out.lines, spansUpTo(o.lines.Spans, o.ends)
		return o.distinct.Add(out.lines, o.ends, &o.lines)
	}
	keys := out.keys.Done()
	err := o.distinct.Add(out.lines, o.ends, &keys)
	if out.keys.Spans = slices.Delete(out.keys.Spans, 0, len(o.ends)); len(out.keys.Spans) == 0 {
		out.keys.Reset()
	}
	return err
}

// keysObjects reports whether whole rows are compared, and are objects of JSON, which have many spellings.
func (s *Steps) keysObjects() bool {
	return s.Distinct != nil && s.Distinct.Key == nil && s.Table.Syntax == row.JSON && s.Printer.PrintsObjects()
}

// keyObjects gives each of the sink's lines its key.
func (s *sink) keyObjects() {
	var keyer rawjson.ObjectKeyer
	for line := range bytes.Lines(s.lines) {
		s.keys.Add(keyer.Append(s.keys.Data, bytes.TrimSpace(line)))
	}
}

// spansUpTo returns the lines that end at the given places, less their ends. It reuses the memory of buf.
func spansUpTo(buf []batch.Span, ends []uint32) []batch.Span {
	spans, start := buf[:0], 0
	for _, end := range ends {
		spans, start = append(spans, batch.Span{Start: start, End: int(end)}), int(end)+1
	}
	return spans
}

func (o *outlet) finish() error {
	if o.distinct == nil {
		return nil
	}
	return o.distinct.Finish()
}

func (o *outlet) close() {
	if o.distinct != nil {
		o.distinct.Close()
	}
}

// addKeys gives the sink a key for each record of the current run, ahead of its line.
func (s *shaper) addKeys() {
	s.gathered = s.gathered[:0]
	for _, from := range s.Keys {
		for one, end := from, s.end(&from); one.From < end; one.From++ {
			latest := one
			latest.Pick = s.latest(one.Pick)
			s.gathered = append(s.gathered, s.texts(latest, len(s.gathered)))
		}
	}
	keys := &s.out.keys
	if len(s.gathered) == 1 && !s.Open {
		keys.AddAll(&s.gathered[0])
		return
	}
	for r := range s.rows {
		key := keys.Data
		for i := range s.gathered {
			text := s.gathered[i].At(r)
			key = append(binary.AppendUvarint(key, uint64(len(text))), text...)
		}
		keys.Add(key)
	}
}

// dropKey takes back the key of a record of the current run that could not be printed. behind says how many follow it.
func (s *shaper) dropKey(behind int) {
	if spans := s.out.keys.Spans; len(spans) > 0 {
		s.out.keys.Spans = slices.Delete(spans, len(spans)-behind-1, len(spans)-behind)
	}
}

// errEnough ends the reading once a limit is reached.
var errEnough = errors.New("enough rows have been printed")

// A limiter passes on so many rows. It must be given them whole.
type limiter struct {
	w       io.Writer
	printer *row.Printer
	left    int
	ends    []uint32
}

func (l *limiter) Write(rows []byte) (int, error) {
	l.ends = l.printer.RowEnds(l.ends, rows)
	if len(l.ends) < l.left {
		l.left -= len(l.ends)
		return l.w.Write(rows)
	}
	n, err := l.w.Write(rows[:l.ends[l.left-1]+1])
	if err == nil {
		err = errEnough
	}
	return n, err
}
