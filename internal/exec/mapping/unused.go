package mapping

// The columns that the next stage of a pipe never looks at are printed empty. The rows that a join there would drop are not printed.

import (
	"slices"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/exec/piece"
	"github.com/millrace/millrace/internal/format/row"
	"github.com/millrace/millrace/internal/plan"
)

// omissions are what a worker has heard of those.
type omissions struct {
	known   int   // how many they are
	used    []int // for each column of the output, row.Omit if it is one; or nil
	thinner *row.Thinner
}

// heedUnused takes in what has been heard since the last block.
func (m *fieldMapper) heedUnused() {
	unused := m.kind.unused()
	if len(unused) == m.omit.known || m.Distinct != nil && m.Distinct.Key == nil { // then a printed row is a key
		return
	}
	m.omit = omissions{known: len(unused), used: m.printer.UsedFields(unused)}
	m.omit.thinner = m.table.NewThinner(m.omit.used)
}

// omits reports whether a column of the output is left empty.
func (o *omissions) omits(column int) bool { return column < len(o.used) && o.used[column] == row.Omit }

// nextEmpty is nextPiece for a run of such columns.
func (s *shaper) nextEmpty(at *cursor, column, count, storeNumber int) batch.Column {
	end := column
	for ; end < count && s.omit.omits(end); end++ {
		s.seek(at)
		at.field++
	}
	return s.printer.EmptyFields(&s.store(storeNumber).constant, end-column, len(s.rows))
}

// keyFilter is what a worker has heard of the rows that are wanted.
type keyFilter struct {
	*row.KeyFilter // or nil
	matcher        row.KeyMatcher
}

// feedOf returns the piece's Feed, if it prints a row for each that its steps keep, with the very texts that they have.
func feedOf(p *piece.Piece) *piece.Feed {
	isOther := func(node plan.Node) bool {
		_, isStep := node.(plan.Step)
		return !isStep
	}
	if slices.ContainsFunc(p.Nodes, isOther) || p.Write.To != row.AsInput || p.Write.CanFail() || !p.Write.IsPiped() {
		return nil
	}
	return piece.FeedOf(p.Stdout)
}

// heedWish takes up a filter of the rows, if the next piece reads them as they are meant.
func (m *fieldMapper) heedWish() {
	wish := m.kind.feed.Wish()
	if wish != nil && m.filter.KeyFilter == nil && !m.Pairs && m.table.Input.CREndsLine() &&
		wish.Format == m.table.Format && slices.Equal(wish.Names, m.printer.Names()) {
		m.filter.KeyFilter = wish.KeyFilter
	}
}

// dropUnwanted applies that to what the steps have kept. It comes after them all, so that the same rows are bad.
func (s *shaper) dropUnwanted() {
	f, rows := &s.filter, s.result.Rows
	if f.KeyFilter == nil || !s.uniform || s.lacks(int(rows[0])) >= 0 || f.matcher.Rests(len(rows)) {
		return
	}
	s.first, s.rows, s.width = 0, rows, s.in.Width(int(rows[0]))
	if s.countColumns() == len(s.printer.Names()) {
		s.result.Keep(f.matcher.Match(f.KeyFilter, (*shaped)(s)))
	}
}
