package agg

// A window on rows in any order would need two sorts: by key, and back. But as a rule all groups fit in memory. A Scatter
// finds them by hashing, so that the rows keep their order. Once its memory is full it takes no new keys, and leaves their
// rows to the caller's sorter. A group is thus wholly in one place or the other.
//
// For EachRow and for next, all rows wait for the end of the input. Next is then previous in a pass from the last row to the first.

import (
	"cmp"
	"io"
	"slices"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/decimal"
	"github.com/millrace/millrace/internal/engine/keytable"
)

// Records are the rows of one block for a window, which are not grouped, with their keys.
type Records struct {
	block  int
	keys   batch.Builder
	rows   *windowRows
	room   rowState
	record []byte
}

// Begin empties them for the block with the given number.
func (r *Records) Begin(p *Plan, block int) {
	if r.block = block; r.rows == nil {
		r.rows = p.newWindowRows()
	}
	r.empty()
}

func (r *Records) empty() {
	r.rows.reset()
	resetColumn(&r.keys)
	r.record = recycled(r.record)
}

// Each empties them, and gives every key and its record. Those go to Runs.AddRecord once they are sorted by key, and
// otherwise in this order. The Encoder then gets one more column: their positions.
func (r *Records) Each(use func(key, record []byte)) {
	defer r.empty()
	r.rows.setPositions(r.block)
	for row := range r.rows.len() {
		use(r.at(row))
	}
}

func (r *Records) at(row int) (key, record []byte) {
	r.record = r.rows.appendRecord(r.record[:0], &r.room, row)
	return r.keys.At(row), r.record
}

// Record adds the rows of a batch to some records.
func (r *Runs) Record(to *Records, b batch.Batch, reject Reject) error {
	return r.read(b, reject, func() error {
		to.keys.AddAll(&batch.Column{Data: r.data, Spans: r.keys})
		return r.addRows(to.rows)
	})
}

// CanScatter reports whether a group takes bounded memory, as a Scatter needs.
func (p *Plan) CanScatter() bool { return p.onlyCells }

// A Scatter gives the results of a window for rows in any order, and in that order.
type Scatter struct {
	*window
	keys   *keytable.Table[decimal.Small]
	hashed keytable.Batch
	room   int // the memory that is left for keys
	perKey int

	// Overflow gets the rows that it cannot take, as Records.Each gives them. From the first of their blocks on, its own rows too have positions.
	Overflow func(key, record []byte) error
	full     bool

	// For a sliding window of plain rows, each key has their number, and then a ring of the inputs of the last.
	rings []decimal.Small

	ahead         carried // only the columns for next
	values, nexts stack   // of those: as they came, and as results
}

// NewScatter returns a scatter that writes to out. Finish must follow its last records, and Close follows in any case.
func (p *Plan) NewScatter(out io.Writer, memory int64) *Scatter {
	if len(p.neighbours) > 0 {
		memory -= 3 * p.forNeighbours()
	}
	s := &Scatter{
		window: p.newWindow(out), room: int(min(memory, maxTable)), perKey: p.groupSize()*(1+p.Window) + edgeSize*len(p.neighbours),
		ahead: p.newCarried(), values: newStack(p.forNeighbours(), p.Spill), nexts: newStack(p.forNeighbours(), p.Spill),
	}
	s.keys, s.scattered = keytable.New(s.blank, s.room), true
	return s
}

// Add takes the next records, and empties them.
func (s *Scatter) Add(r *Records) (err error) {
	defer r.empty()
	rows := r.rows
	if !s.hasRoomForTexts(rows) {
		s.room = 0
	}
	if err := s.find(rows.groups, r.keys.Done()); err != nil {
		return err
	}
	if s.full = s.full || s.room == 0 && slices.Contains(rows.groups, keytable.Absent); s.full {
		rows.setPositions(r.block)
	}
	for at := 0; at < rows.len() && err == nil; {
		switch n := s.run(rows, at, min(at+resultRows, rows.plain)); {
		case n > 0:
			at += n - 1
		case rows.groups[at] == keytable.Absent:
			err = s.Overflow(r.at(at))
		case s.plan.Mode == Running:
			if err = s.leaveRing(int(rows.groups[at])); err == nil {
				err = s.step(s.keys.Cells(int(rows.groups[at])), rows, at)
			}
		default:
			_, err = s.fold(s.keys.Cells(int(rows.groups[at])), rows.state(&s.window.room, at))
			s.current.carry(&rows.carried, at, at+1)
		}
		if at++; err == nil && (at == rows.len() || s.current.isFull()) {
			err = s.send()
		}
	}
	return err
}

// hasRoomForTexts reports whether more keys are likely to keep their neighbours' values in memory. The sorter is far quicker
// than a read and a write for each row.
func (s *Scatter) hasRoomForTexts(rows *windowRows) bool {
	size := 0
	for i := range s.plan.neighbours {
		if usual := len(rows.columns[s.plan.Pieces+i].Data) / max(rows.len(), 1); usual > shortEdge/2 {
			size += 2 * usual
		}
	}
	return int64(size)*int64(s.keys.Len()) <= s.plan.forNeighbours()
}

// find sets the number of each key.
func (s *Scatter) find(numbers []uint32, keys batch.Column) error {
	defer s.hashed.Release()
	for spans := range slices.Chunk(keys.Spans, keytable.BatchSize) {
		s.keys.Hash(&s.hashed, keys.Data, spans)
		if s.keys.SizeWith(&s.hashed)+(s.keys.Len()+len(spans))*s.perKey > s.room {
			s.room = 0 // a key that has been refused must never be taken
			numbers = numbers[copy(numbers, s.keys.Find(&s.hashed)):]
			continue
		}
		found, err := s.keys.Insert(&s.hashed)
		if err != nil {
			return err
		}
		numbers = numbers[copy(numbers, found):]
	}
	return nil
}

// run takes some plain rows for as long as their groups are known and stay cells, and returns how many it took.
func (s *Scatter) run(rows *windowRows, first, end int) int {
	p, r := s.plan, s.current
	if first >= end || rows.groups[first] == keytable.Absent {
		return 0
	}
	held := len(r.cells)
	r.cells = extended(r.cells, (end-first)*len(p.cells))
	var n int
	if words, stride := s.keys.AllCells(); p.Window == 0 {
		n = runScattered(r.cells[held:], words, stride, rows, first, end)
	} else {
		n = s.slide(r.cells[held:], rows, first, end)
	}
	if r.cells = r.cells[:held]; p.Mode == Running {
		r.cells = r.cells[:held+n*len(p.cells)]
		r.addBlankLeads(n)
	}
	r.carry(&rows.carried, first, first+n)
	return n
}

// runScattered folds rows into the cells of their groups, and sets results to those after each. It returns how many fit.
func runScattered(results, words []decimal.Small, stride int, rows *windowRows, first, end int) int {
	lanes, columns := rows.plan.lanes, rows.inputs
	for row := first; row < end; row++ {
		if rows.groups[row] == keytable.Absent {
			return row - first
		}
		cells, sums := words[int(rows.groups[row])*stride:][:len(lanes)], results[(row-first)*len(lanes):][:len(lanes)]
		for i, cell := range cells {
			sum, fits := cell.AddAlike(columns[i][row])
			if !fits || lanes[i] != 0 || !cell.IsNumber() {
				_, linked := cell.Linked()
				if sum, fits = lanes[i].fold(cell, columns[i][row]); !fits || linked {
					return row - first
				}
			}
			sums[i] = sum
		}
		for i := range cells {
			cells[i] = sums[i]
		}
	}
	return end - first
}

// ringOf returns how many rows a key's ring has had, and the ring.
func (s *Scatter) ringOf(number int) (count *decimal.Small, ring []decimal.Small) {
	size := 1 + s.plan.Window*len(s.blank)
	if len(s.rings) <= number*size {
		s.rings = append(s.rings, make([]decimal.Small, s.keys.Len()*size-len(s.rings))...)
	}
	return &s.rings[number*size], s.rings[number*size+1:][:size-1]
}

// slide is runScattered for a sliding window.
func (s *Scatter) slide(results []decimal.Small, rows *windowRows, first, end int) int {
	window, width := uint64(s.plan.Window), len(s.blank)
	for row := first; row < end; row++ {
		number := int(rows.groups[row])
		if rows.groups[row] == keytable.Absent || s.linked(s.keys.Cells(number)) != nil {
			return row - first
		}
		count, ring := s.ringOf(number)
		cells, sums, slot := s.keys.Cells(number), results[(row-first)*width:][:width], ring[int(uint64(*count)%window)*width:][:width]
		for i, leaving := range slot { // which is 0 until the ring is full
			var fits bool
			if sums[i], fits = slideAlike(cells[i], rows.inputs[i][row], leaving); fits {
				continue
			}
			if sums[i], fits = slideAny(cells[i], rows.inputs[i][row], leaving); !fits {
				return row - first
			}
		}
		for i := range slot {
			cells[i], slot[i] = sums[i], rows.inputs[i][row]
		}
		*count++
	}
	return end - first
}

// leaveRing makes a whole group of the rows in a key's ring, if it has one.
func (s *Scatter) leaveRing(number int) (err error) {
	window, width, cells := s.plan.Window, len(s.blank), s.keys.Cells(number)
	if window == 0 || !s.plan.hasPlainRows || s.linked(cells) != nil {
		return nil
	}
	count, ring := s.ringOf(number)
	copy(cells, s.blank)
	for row := max(int(*count)-window, 0); row < int(*count) && err == nil; row++ {
		_, err = s.fold(cells, rowState{inputs: ring[row%window*width:][:width]})
	}
	return err
}

// send hands on the current results, or has them wait.
func (s *Scatter) send() error {
	p, r := s.plan, s.current
	if r.settle(); r.len() == 0 {
		return nil
	}
	if slices.ContainsFunc(p.neighbours, func(o neighbourOutput) bool { return o.relation != nextRow }) {
		s.neighbours.ofKeys(r.groups, s.keys.Len(), false)
		if err := s.neighbours.move(&r.carried, s.keys.Len(), false); err != nil {
			return err
		}
	}
	if p.Mode == Running && !p.looksAhead() {
		return s.encoders.send(&s.current)
	}
	defer r.clear()
	if p.looksAhead() {
		s.swapAhead(&r.carried)
		s.ahead.groups = append(s.ahead.groups, r.groups...)
		if err := s.pushAhead(&s.values); err != nil {
			return err
		}
	}
	s.page = r.appendPage(s.page, 0, r.carried.len())
	r.formatCells()
	for i := range r.values {
		s.page = appendColumn(s.page, &r.values[i].Column)
	}
	return s.wait()
}

// swapAhead exchanges the columns for next of some rows with those of s.ahead.
func (s *Scatter) swapAhead(rows *carried) {
	for i, o := range s.plan.neighbours {
		if at := s.plan.Pieces + i; o.relation == nextRow {
			rows.columns[at], s.ahead.columns[at] = s.ahead.columns[at], rows.columns[at]
		}
	}
}

// pushAhead empties s.ahead onto a stack.
func (s *Scatter) pushAhead(to *stack) error {
	page := s.ahead.appendPage(s.page[:0], 0, s.ahead.len())
	s.ahead.reset()
	page, err := to.push(page)
	s.page = recycled(page)
	return err
}

// popAhead undoes pushAhead.
func (s *Scatter) popAhead(from *stack) error {
	page, err := from.pop()
	if err == nil {
		s.ahead.load(page)
	}
	return err
}

// Finish gives the results of the rows that have waited.
func (s *Scatter) Finish() (err error) {
	for s.values.pages > 0 && err == nil {
		if err = s.popAhead(&s.values); err == nil {
			s.neighbours.ofKeys(s.ahead.groups, s.keys.Len(), true)
			err = cmp.Or(s.neighbours.move(&s.ahead, s.keys.Len(), true), s.pushAhead(&s.nexts))
		}
	}
	for number := 0; s.plan.Mode == EachRow && number < s.keys.Len() && err == nil; number++ {
		err = s.note(s.whole, s.keys.Cells(number))
	}
	s.whole.formatCells()
	for i := range s.whole.values {
		s.whole.values[i].Done()
	}
	for more := true; more && err == nil; {
		more, err = s.release()
	}
	return cmp.Or(err, s.encoders.finish())
}

// release hands on the oldest page, if there is one.
func (s *Scatter) release() (more bool, err error) {
	page, err := s.waiting.front()
	if len(page) == 0 || err != nil {
		return false, err
	}
	r := s.current
	page = r.load(page)
	for i := range r.values {
		page = loadColumn(&r.values[i], page)
	}
	if s.waiting.head = page; s.plan.Mode == EachRow {
		r.whole = s.whole
	} else if err := s.popAhead(&s.nexts); err != nil {
		return false, err
	}
	s.swapAhead(&r.carried)
	s.ahead.reset()
	return true, s.encoders.send(&s.current)
}

// Close waits for what is being written, and frees the memory and the disk space.
func (s *Scatter) Close() {
	s.close()
	s.keys.Close()
	s.values.close()
	s.nexts.close()
	s.promoted, s.whole, s.neighbours, s.rings = nil, nil, nil, nil
}
