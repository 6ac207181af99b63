package input

import (
	"bytes"
	"errors"

	"github.com/millrace/millrace/internal/problem"
	"github.com/millrace/millrace/internal/sys/link"
)

// HeaderAsRow returns the error for a header that would be read as a row.
func HeaderAsRow() error {
	return problem.Hint(errors.New("an earlier stage has printed a header, which would be read as a row"),
		"-H reads it as names, and --skip-lines 1 drops it")
}

// Link returns the link to the writer of the input, if that is just one pipe and has been opened; or else nil.
func (s *Source) Link() *link.Reader { return s.link }

// EmptyByTool reports whether that pipe has no header, and its writer was a tool, whose failure would be known.
func (s *Source) EmptyByTool() bool { return s.emptyByTool }

// OnBlock has see called with each block as it is claimed, one at a time and in order. Only that of a stream has its
// Data by then, and it may end inside a row. An error ends the reading. Call it before reading.
func (s *Source) OnBlock(see func(*Block) error) { s.onBlock = see }

// listen takes in what the writer of a pipe has said of a block that has just been read.
func (f *file) listen(b *Block) error {
	if inMemory, ok := f.reader.(interface{ HasHeader() bool }); ok && f.opts.RefuseHeader && f.header == nil && len(b.Data) > 0 && inMemory.HasHeader() {
		return HeaderAsRow()
	}
	if inMemory, ok := f.reader.(interface{ HasTotals() bool }); ok {
		b.Totals = inMemory.HasTotals()
	}
	if f.link == nil {
		return nil
	}
	b.PartialSums, b.Totals = f.link.HasPartialSums(), f.link.HasTotals()
	if !f.opts.RefuseHeader || f.header != nil {
		return nil
	}
	if f.blocks == 0 {
		line, _, _ := bytes.Cut(b.Data, []byte("\n"))
		f.firstLine = bytes.Clone(line[:min(len(line), largestOnHeap)])
	}
	// A writer that is just ending, or that another follows, may have been missed at first.
	if (f.blocks == 0 || f.ended) && len(f.firstLine) > 0 && f.link.IsHeader(f.firstLine) {
		return HeaderAsRow()
	}
	return nil
}
