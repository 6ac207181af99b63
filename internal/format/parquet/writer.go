package parquet

// A column's type is known only after its last value, yet the rows cannot all be held. So each row group is encoded
// at once, in the type that its column has so far, and set aside on disk. At the end the chunks are copied out. One whose
// type has not lasted is first read back into its texts and encoded again, which few are. Where all types are declared,
// nothing is set aside. Nor is it where the output is a draft, unless a type turns out not to last.
//
// Two row groups are in memory, as texts: one fills, while the columns of the other are encoded on every core.

import (
	"encoding/binary"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/millrace/millrace/internal/datatype"
	"github.com/millrace/millrace/internal/io/spill"
	"github.com/millrace/millrace/internal/problem"
	"github.com/millrace/millrace/internal/sys/parallel"
)

// A Column is one of a file that is written.
type Column struct {
	Name string
	// Type, if set, is the column's type as long as every value reads back the same from it. Otherwise a datatype.Finder decides.
	Type *datatype.Type
	// Declared says that Type stands, and that a value which does not fit it is an error.
	Declared bool
	// Seen is what the values so far have shown.
	Seen datatype.Finder
}

// Merge adds what another writer has learnt of the same column.
func (c *Column) Merge(other Column) {
	switch empty := (datatype.Finder{}); {
	case c.Declared || other.Seen == empty && c.Type != nil:
	case c.Seen == empty && other.Type != nil:
		c.Type = other.Type
	case c.Type != nil && (other.Type == nil || !c.Type.Equal(other.Type)):
		c.Type = nil
	}
	c.Seen.Merge(other.Seen)
}

// Settle declares the type that the column has come to.
func (c *Column) Settle() { c.Type, c.Declared = new(c.current()), true }

// Resources are what a Writer may use.
type Resources struct {
	Memory  int64
	Workers int
	Spill   spill.Options
	// Fleeting says that the file is only to be read back at once, so that dictionaries, checksums and packing would not pay.
	Fleeting bool
}

const (
	// groupRows and groupSize make a row group large enough for its dictionaries to pay, and leave readers several to share out.
	groupRows = 1 << 20
	groupSize = 64 << 20
	// fleetingSize keeps a row group in the cache, where the size of the file does not matter.
	fleetingSize = 2 << 20
	// firstFleetingSize spares a short run the fresh memory. Only so many row groups would make too long a footer.
	firstFleetingSize = 256 << 10
	// encoderSize is about what one encoder holds.
	encoderSize = 16 << 20
	// keptSize is how much is set aside in memory, so that a small file needs no disk.
	keptSize = 2 << 20
)

// A draft is an output that can be read and emptied.
type draft interface {
	io.ReaderAt
	Retract() error
}

// A Writer writes one file.
type Writer struct {
	out       io.Writer
	columns   []Column // one encoder at a time works on each
	encoders  []*encoder
	groupSize int
	mostSize  int // that it grows to

	filling     *Rows
	full, empty chan *Rows    // to the encoders, and back
	ended       chan struct{} // is closed when they have, perhaps with err
	err         error
	end         func()

	aside   *spill.File // nil if all types are declared
	draft   draft       // if set, has the pages of those that wait
	waiting []encodedChunk
	kept    int

	offset int64
	footer newFooter
	group  format.RowGroup // the one that is being copied out
	copied int             // chunks
}

// current returns the type that holds all values so far.
func (c *Column) current() datatype.Type {
	if c.Type != nil {
		return *c.Type
	}
	if t := c.Seen.Type(); t.Kind != datatype.Empty {
		return t
	}
	return datatype.Type{Kind: datatype.Text} // which every reader takes
}

// NewWriter returns a writer of rows whose numbers have the given decimal point. It must be closed or abandoned.
// It notes in the columns what it learns of their types. If out is nil, that is all it does.
func NewWriter(out io.Writer, columns []Column, point byte, r Resources) *Writer {
	w := &Writer{out: out, columns: columns, groupSize: int(min(max(r.Memory/8, 1<<20), groupSize))}
	if w.mostSize = w.groupSize; r.Fleeting {
		w.groupSize, w.mostSize = firstFleetingSize, min(w.mostSize, fleetingSize)
	}
	w.footer = newFooter{Version: 1, CreatedBy: "millrace", Groups: thrift.Slice[encodedStruct]{}}
	if slices.ContainsFunc(columns, func(c Column) bool { return !c.Declared }) {
		r.Spill.Codec = spill.None // chunks are packed already
		w.aside = spill.New(r.Spill)
		w.draft, _ = out.(draft)
	}
	for range max(min(r.Workers, int(r.Memory/4/encoderSize)+1), 1) {
		e := newEncoder(point)
		e.packer.stores, w.encoders = r.Fleeting, append(w.encoders, e)
	}
	w.filling, w.full, w.empty, w.ended = new(Rows), make(chan *Rows), make(chan *Rows, 2), make(chan struct{})
	w.empty <- new(Rows)
	w.end = sync.OnceFunc(func() { close(w.full) })
	go func() {
		defer close(w.ended)
		w.err = w.encodeGroups()
	}()
	return w
}

// Write adds rows, which the caller may then reuse.
func (w *Writer) Write(rows *Rows) error {
	if w.filling.append(rows, w.groupSize); w.filling.count < groupRows && w.filling.size < w.groupSize {
		return nil
	}
	w.groupSize = min(w.groupSize+w.groupSize/64, w.mostSize)
	return w.flush()
}

// flush hands the rows that have gathered to the encoders, and waits until those before them are done.
func (w *Writer) flush() error {
	if w.filling.count == 0 {
		return nil
	}
	select {
	case w.full <- w.filling:
	case <-w.ended:
		return w.err
	}
	select {
	case w.filling = <-w.empty:
		w.filling.Reset()
		return nil
	case <-w.ended:
		return w.err
	}
}

// wait returns once all that was flushed is encoded. Nothing can be written after that.
func (w *Writer) wait() error {
	w.end()
	<-w.ended
	return w.err
}

// A chunkTask makes one chunk.
type chunkTask struct {
	number int   // of its column, or among those that were set aside
	rows   *Rows // or nil
	chunk  encodedChunk
}

// encodeGroups encodes the columns of each row group in turn. An encoder that is done with one goes on to the next.
func (w *Writer) encodeGroups() error {
	var group *Rows
	next, inUse := 0, make([]sync.Mutex, len(w.columns))
	return w.eachChunk(func(t *chunkTask) (more bool) {
		if next == 0 {
			group = <-w.full
		}
		if group == nil {
			return false
		}
		t.rows, t.number, next = group, next, (next+1)%len(w.columns)
		inUse[t.number].Lock()
		return true
	}, func(e *encoder, t *chunkTask) error {
		defer inUse[t.number].Unlock()
		c, values := &w.columns[t.number], &t.rows.columns[t.number]
		if w.out == nil && (c.Type == nil || c.Declared) {
			e.isNumeric = e.numbers.parse(values, e.point, false)
			e.find(&c.Seen, values)
			return nil
		}
		return e.encode(&t.chunk, c, values)
	}, func(t *chunkTask) error {
		if t.number == len(w.columns)-1 {
			w.empty <- t.rows
		}
		return w.setAside(&t.chunk)
	})
}

// eachChunk has the encoders make chunks, and commits them in order.
func (w *Writer) eachChunk(next func(*chunkTask) bool, work func(*encoder, *chunkTask) error, commit func(*chunkTask) error) error {
	idle := w.encoders
	return parallel.Ordered(len(idle), func(t *chunkTask) (bool, error) { return next(t), nil }, func() func(*chunkTask) error {
		e := idle[0]
		idle = idle[1:]
		return func(t *chunkTask) error { return work(e, t) }
	}, commit)
}

func (w *Writer) setAside(c *encodedChunk) (err error) {
	if w.out == nil {
		return nil
	}
	if w.aside == nil {
		return w.copyOut(c)
	}
	waiting, data := *c, c.data
	if w.draft != nil {
		if err := w.copyOut(c); err != nil {
			return err
		}
		waiting.drafted, data = len(data)-c.trims, data[len(data)-c.trims:]
	}
	if w.kept+len(data) <= keptSize || len(data) == 0 {
		w.kept, waiting.data = w.kept+len(data), append([]byte{}, data...)
	} else {
		c.framed = w.aside.Frame(c.framed[:0], data)
		waiting.data = nil
		waiting.extent, err = w.aside.Append(c.framed)
	}
	waiting.framed = nil
	w.waiting = append(w.waiting, waiting)
	return err
}

// fetch returns what was set aside of a chunk. That lasts until the next call with the same room.
func (w *Writer) fetch(waiting, room *encodedChunk) ([]byte, error) {
	if waiting.data != nil {
		return waiting.data, nil
	}
	if room.reader == nil {
		room.reader = w.aside.Reader(waiting.extent)
	}
	room.reader.Reset(waiting.extent)
	defer w.aside.Release(waiting.extent)
	return room.reader.Next()
}

// settleDraft lets the draft stand if all types have lasted. Otherwise it sets its pages aside after all.
func (w *Writer) settleDraft() error {
	drafted, out, lasted := w.waiting, w.draft, true
	w.waiting, w.draft, w.kept = nil, nil, 0
	for i := range drafted {
		lasted = lasted && drafted[i].valueType.Equal(new(w.columns[i%len(w.columns)].current()))
	}
	if lasted {
		return nil
	}
	var room encodedChunk
	offset := int64(len(magic))
	for _, c := range drafted {
		trims, err := w.fetch(&c, &room)
		if err != nil {
			return err
		}
		room.data = append(resized(room.data, c.drafted), trims...)
		if _, err := out.ReadAt(room.data[:c.drafted], offset); err != nil {
			return err
		}
		c.data, c.framed, c.reader, offset = room.data, room.framed, nil, offset+int64(c.drafted)
		if err := w.setAside(&c); err != nil {
			return err
		}
		room.framed = c.framed
	}
	w.offset, w.copied, w.footer.Rows, w.footer.Groups = 0, 0, 0, w.footer.Groups[:0]
	return out.Retract()
}

// takeUp makes a chunk that was set aside ready to be copied out.
func (w *Writer) takeUp(e *encoder, t *chunkTask) (err error) {
	i, c := t.number, &t.chunk
	waiting, column := w.waiting[i], &w.columns[i%len(w.columns)]
	w.waiting[i] = encodedChunk{}
	if waiting.data, err = w.fetch(&waiting, c); err != nil {
		return err
	}
	final := column.current()
	if waiting.reader = c.reader; final.Equal(&waiting.valueType) {
		*c = waiting
		return nil
	}
	restored, err := waiting.restore(e.point)
	if err != nil {
		return err
	}
	c.data = nil // it may be the reader's
	return e.encode(c, &Column{Name: column.Name, Type: &final, Declared: true}, restored)
}

func (w *Writer) write(data []byte) error {
	if w.offset == 0 {
		w.offset = int64(len(magic))
		if _, err := io.WriteString(w.out, magic); err != nil {
			return err
		}
	}
	w.offset += int64(len(data))
	_, err := w.out.Write(data)
	return err
}

// copyOut writes a column's next chunk, and describes its row group after the last of that.
func (w *Writer) copyOut(c *encodedChunk) error {
	column := &w.columns[w.copied%len(w.columns)]
	start := max(w.offset, int64(len(magic)))
	for i, l := range leavesOf(column.Name, c.valueType).leaves {
		meta := c.leaves[i].describe(l, start)
		w.group.Columns = append(w.group.Columns, format.ColumnChunk{MetaData: meta})
		w.group.TotalByteSize += meta.TotalUncompressedSize
		w.group.TotalCompressedSize += meta.TotalCompressedSize
		start += meta.TotalCompressedSize
	}
	if w.copied++; w.copied%len(w.columns) == 0 {
		w.group.NumRows, w.group.FileOffset, w.group.Ordinal = int64(c.rows), start-w.group.TotalCompressedSize, int16(len(w.footer.Groups))
		w.footer.Rows, w.footer.Groups = w.footer.Rows+int64(c.rows), append(w.footer.Groups, encodeThrift(&w.group))
		w.group = format.RowGroup{Columns: w.group.Columns[:0]}
	}
	return w.write(c.data[:len(c.data)-c.trims])
}

// leavesOf returns the schema of a file with one column.
func leavesOf(name string, t datatype.Type) *schema {
	s, _ := parseSchema(elementsOf([]datatype.Field{{Name: name, Type: t}})) // what is written can be read
	return s
}

func elementsOf(fields []datatype.Field) []format.SchemaElement {
	elements := []format.SchemaElement{{Name: "schema", NumChildren: thrift.New(int32(len(fields)))}}
	for _, field := range fields {
		elements = appendElements(elements, field)
	}
	return elements
}

// Close finishes the file.
func (w *Writer) Close() error {
	defer w.Abandon()
	if err := w.flush(); err != nil {
		return err
	}
	if err := w.wait(); err != nil || w.out == nil {
		return err
	}
	if w.filling, w.empty = nil, nil; w.draft != nil {
		if err := w.settleDraft(); err != nil {
			return err
		}
	}
	started := 0
	next := func(t *chunkTask) bool {
		t.number, started = started, started+1
		return t.number < len(w.waiting)
	}
	if err := w.eachChunk(next, w.takeUp, func(t *chunkTask) error { return w.copyOut(&t.chunk) }); err != nil {
		return err
	}
	fields := make([]datatype.Field, len(w.columns))
	for i := range w.columns {
		fields[i] = datatype.Field{Name: w.columns[i].Name, Type: w.columns[i].current()}
	}
	w.footer.Schema = elementsOf(fields)
	for _, e := range w.footer.Schema {
		if e.Type.Valid {
			w.footer.Orders = append(w.footer.Orders, format.ColumnOrder{Value: &format.TypeDefinedOrder{}})
		}
	}
	footer := encodeThrift(&w.footer)
	return w.write(append(binary.LittleEndian.AppendUint32(footer, uint32(len(footer))), magic...))
}

// Abandon lets go of all that the writer holds. It writes no footer, so no reader takes what was written for a whole file.
func (w *Writer) Abandon() {
	_ = w.wait() // the caller has had it, or has another
	for _, e := range w.encoders {
		e.table.Close()
	}
	if w.aside != nil {
		w.aside.Close()
		w.aside = nil
	}
}

func errMisfit(c *Column, text []byte) error {
	return fmt.Errorf("column %s: %s is no %s", problem.Quote(c.Name), problem.Quote(text), c.Type)
}
