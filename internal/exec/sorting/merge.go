package sorting

import (
	"fmt"
	"io"
	"slices"
	"sync"
	"syscall"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/engine/extsort"
	"github.com/millrace/millrace/internal/format/row"
	"github.com/millrace/millrace/internal/io/input"
	"github.com/millrace/millrace/internal/problem"
)

const (
	smallestBlock = 64 << 10
	// What it takes to read one file: its block and the batches made of it, and perhaps a decompressor.
	blocksHeld = 4
	packedCost = 12 << 20
	// Up to fewFiles are each read ahead of the merge, by workers of their own.
	fewFiles = 8
	// otherFiles is how many descriptors are left for stdio, the runtime, the output and the spill files.
	otherFiles = 12
	// longestJoined is the most bytes of rows with one key that go through the merge as one record.
	longestJoined = 4 << 10
)

// merge writes the rows of files that are each in order, in order.
func merge(opts options) error {
	files, err := input.List(opts.Scan.Files)
	if err != nil {
		return err
	}
	var limit syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit); err != nil {
		return err
	}
	opts.rows.Input.BlockSize = max(4*input.DefaultBlockSize/max(len(files), 2), smallestBlock)
	opts.rows.Input.Unpackers = 1
	m := &merger{opts: opts, parts: files, sorter: extsort.New(opts.engine)}
	defer m.sorter.Close()
	return opts.Output(func(w io.Writer) error {
		sources, err := m.start(files)
		if err != nil {
			return err
		}
		m.sorter.SetSorted(sources, max(int(min(limit.Cur, 1<<20))-otherFiles, 2))
		return m.printer.Write(w, m.top, m.sorter.WriteValues)
	})
}

// A merger is what the files of a merge share.
type merger struct {
	*binding
	opts   options
	sorter *extsort.Sorter
	parts  []input.Part
	keyers sync.Pool // there may be thousands of files, of which few are cut at a time
}

// start opens files only until one has given the header, since there may be more than can be open at once.
func (m *merger) start(files []input.Part) (sources []extsort.Source, err error) {
	var first *row.Table
	stdin := slices.IndexFunc(files, func(p input.Part) bool { return p.Name == input.Stdin })
	for i, part := range files {
		name := part.Name
		if name == input.Stdin && i > stdin {
			continue // two readers would each get pieces of its lines
		}
		f := &sortedFile{part: part, checker: checker{merger: m, order: sequence{shorten: m.sorter.ShortKey}}}
		in := &m.opts.rows.Input
		wanted := first == nil || in.Header && first.Columns.Header() == nil && first.Syntax != row.JSON
		if wanted {
			if err := f.openRows(); err != nil {
				return nil, err
			}
			first = f.rows
		}
		cost := int64(blocksHeld * in.BlockSize)
		if input.Packed(name) {
			cost += packedCost
		}
		source := extsort.Source{Fill: f.fill, Cost: cost}
		if workers := m.sorter.Workers(); len(files) <= fewFiles && workers > 1 {
			source.Stream = func(feed *extsort.Feed) error { return f.stream((workers-1)/len(files)+1, feed) }
		}
		sources = append(sources, source)
	}
	if first == nil { // the operands are empty folders
		if first, err = row.Open(m.opts.Scan.Files, m.opts.rows); err != nil {
			return nil, err
		}
	}
	m.binding, err = bind(first, m.opts)
	m.keyers.New = func() any { return m.newKeyer(m.table.NewReader()) }
	return sources, err
}

// A sortedFile is one input of a merge.
type sortedFile struct {
	checker
	part  input.Part
	rows  *row.Table // nil until the file is opened
	block input.Block
	feed  *extsort.Feed // once it is read ahead
}

func (f *sortedFile) openRows() (err error) {
	opts := f.merger.opts.rows
	opts.AsIs = opts.AsIs || f.merger.binding != nil // the guards keep rows in memory, so they watch only the first file
	if f.merger.binding != nil {
		opts.Input.Earlier = f.merger.table.Columns.Header()
	}
	if opts.Siblings = f.merger.parts; opts.Input.Earlier != nil {
		opts.Common = opts.Input.Earlier.Text
	}
	opts.Input.BeforeHuge = func() {
		if f.feed != nil {
			f.feed.AwaitDemand() // the memory bound has room for a few huge lines, and not for one of each file
		}
	}
	opts.Input.Parts = []input.Part{f.part}
	f.rows, err = f.merger.opts.Open(opts)
	return err
}

// open does nothing if it was called before.
func (f *sortedFile) open() error {
	if f.binding = f.merger.binding; f.rows != nil {
		return nil
	}
	if err := f.openRows(); err != nil {
		return err
	}
	if f.rows.Format != f.table.Format && (f.rows.Columns.Header() != nil || f.rows.Syntax == row.JSON) {
		err := fmt.Errorf("%s: it is %v, where the first file is %v", f.part.Name, f.rows.Format, f.table.Format)
		return problem.Hint(err, "-m copies rows as they are; mapper --to gives the files one format")
	}
	return nil
}

func (f *sortedFile) stream(workers int, feed *extsort.Feed) error {
	if err := f.open(); err != nil {
		return err
	}
	f.feed = feed
	return f.read(f.rows, workers, feed.Emit)
}

// fill adds the rows of the file's next block to a batch.
func (f *sortedFile) fill(to *extsort.Batch) error {
	if err := f.open(); err != nil {
		return err
	}
	defer f.block.Release()
	if err := f.rows.Source.Next(&f.block); err != nil {
		f.block.Release()
		f.block, f.order = input.Block{}, sequence{}
		return err
	}
	k, _ := f.merger.keyers.Get().(*keyer)
	defer f.merger.keyers.Put(k)
	k.reader.Load(&f.block)
	err := f.follow(&f.order, k, to)
	f.rows.Count(&f.block, k.reader.Tally)
	return f.block.Locate(err)
}

// add makes records of rows that are in order. heads are those whose key is above the one before.
func (m *merger) add(to *extsort.Batch, k *keyer, b *row.Batch, keys, values *batch.Column, heads []uint32) {
	switch {
	case m.opts.engine.Unique: // the merge would gather all of a key's rows before it dropped them
		for _, r := range heads {
			to.Add(keys.At(int(r)), values.At(int(r)))
		}
	case m.opts.engine.Limit == 0 && values == &k.lines && isUnbroken(b):
		k.addJoined(to, b, keys, heads)
	default:
		to.AddAll(keys.Data, keys.Spans, values.Data, values.Spans)
	}
}

// isUnbroken reports whether no line was dropped between the rows of a batch.
func isUnbroken(b *row.Batch) bool {
	if _, stride, _ := b.Grid(); stride > 0 {
		return true
	}
	for r := 1; r < b.Len(); r++ {
		if b.Row(r).Start != b.Row(r-1).End+1 {
			return false
		}
	}
	return true
}

// addJoined makes one record of all the rows of each key, which leaves the merge fewer to put in order.
func (k *keyer) addJoined(to *extsort.Batch, b *row.Batch, keys *batch.Column, heads []uint32) {
	lines, spans, firsts := k.lines.Spans, keys.Spans, slices.Grow(k.firsts[:0], b.Len())[:b.Len()]
	if len(heads) > 0 && heads[0] == 0 {
		heads = heads[1:]
	}
	// Each record is written over the span of a row that has been passed.
	n := joinShort(lines, firsts, spans, heads)
	for i, first := n, headOr(heads, n-1, 0); i <= len(heads); i++ {
		for end := headOr(heads, i, len(lines)); first < end; n++ {
			next := end
			for next > first+1 && lines[next-1].End-lines[first].Start > longestJoined {
				next = (first + next) / 2
			}
			lines[n], firsts[n], first = batch.Span{Start: lines[first].Start, End: lines[next-1].End}, spans[first], next
		}
	}
	k.firsts = firsts
	to.AddAll(keys.Data, firsts[:n], b.Data, lines[:n])
}

func headOr(heads []uint32, i, otherwise int) int {
	if i < 0 || i >= len(heads) {
		return otherwise
	}
	return int(heads[i])
}

// joinShort joins the rows before each head, up to the first that would be too long, and returns how many records it made.
//
//go:noinline
func joinShort(lines, firsts, keys []batch.Span, heads []uint32) int {
	start, key := lines[0].Start, keys[0]
	firsts, keys = firsts[:len(lines)], keys[:len(lines)]
	for n, head := range heads {
		end := lines[head].Start
		if end-start > longestJoined {
			return n
		}
		lines[n], firsts[n] = batch.Span{Start: start, End: end}, key
		start, key = end, keys[head]
	}
	return len(heads)
}
