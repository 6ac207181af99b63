// Package parquet reads and writes Parquet files, as batches.
//
// A file is a row of row groups and then a footer, which holds the schema and says where everything lies. A row group
// has a chunk for each leaf of the schema, and a chunk is a row of pages, of which the first may be a dictionary.
//
// To read, a Scan cuts the row groups into Tasks, each a range of rows, and a Reader on each core turns a task into
// batches. Tasks of one row group share its pages: the first that needs a page unpacks it, and the last gives its
// memory back. So memory does not grow with the size of a row group, and even a file with only one uses every core.
//
// Of parquet-go this uses the types of the metadata, their writing, and the kernels of the encodings. Its own readers take whole pages
// on trust, and its top package would add to the start of every tool.
package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/dustin/go-humanize"

	"github.com/millrace/millrace/internal/datatype"
	"github.com/millrace/millrace/internal/io/disk"
	"github.com/millrace/millrace/internal/problem"
)

const (
	magic          = "PAR1"
	encryptedMagic = "PARE"
	// tailSize is what follows the footer: its length, and the magic.
	tailSize = 8
)

// Starts reports whether head is the start of a Parquet file, and not of a text that begins with the same letters.
// The magic is followed by Thrift or by an encrypted length, and either has a control byte among its first four.
func Starts(head []byte) bool {
	if !bytes.HasPrefix(head, []byte(magic)) && !bytes.HasPrefix(head, []byte(encryptedMagic)) {
		return false
	}
	return bytes.ContainsFunc(head[len(magic):min(len(head), 2*len(magic))], func(c rune) bool { return c < '\a' || c > '\r' && c < ' ' })
}

// A File is a Parquet file whose footer has been read.
type File struct {
	Columns []datatype.Field

	name    string
	r       io.ReaderAt
	limit   int
	dataEnd int64 // where the footer starts
	footer  footer
	schema  *schema
}

// Open reads the footer of a file of the given size. Neither that nor any page may take more than limit bytes.
// All errors, here and later, start with name.
func Open(name string, r io.ReaderAt, size int64, limit int) (*File, error) {
	f := &File{name: name, r: r, limit: limit}
	if err := guard(func() error { return f.readFooter(size) }); err != nil {
		return nil, f.blame(err)
	}
	return f, nil
}

func (f *File) readFooter(size int64) error {
	var tail [tailSize]byte
	if size >= int64(len(magic)+tailSize) {
		if err := f.readAt(tail[:], size-tailSize); err != nil {
			return err
		}
	}
	switch string(tail[4:]) {
	case magic:
	case encryptedMagic:
		return errEncrypted()
	default:
		return problem.Hint(errors.New("the Parquet file is cut off"), "it lacks its footer, which is written last; copy or write it again")
	}
	length := int64(binary.LittleEndian.Uint32(tail[:]))
	if f.dataEnd = size - tailSize - length; f.dataEnd < int64(len(magic)) {
		return damaged("its footer is longer than the file")
	}
	if err := f.afford("its footer", length); err != nil {
		return err
	}
	raw := make([]byte, length)
	if err := f.readAt(raw, f.dataEnd); err != nil {
		return err
	}
	d := newDecoder(raw)
	if f.footer = d.footer(); d.err != nil {
		return damaged("its footer does not parse")
	}
	var rows int64
	for _, group := range f.footer.groups {
		if rows += group.rows; group.rows < 0 || rows < 0 {
			return damaged("a row group has %d rows", group.rows)
		}
	}
	if rows != f.footer.rows && f.footer.rows != 0 { // some writers leave the total at 0
		return damaged("it claims %d rows, and its row groups %d", f.footer.rows, rows)
	}
	var err error
	if f.schema, err = parseSchema(f.footer.schema); err != nil {
		return err
	}
	f.Columns = fieldsOf(f.schema.columns)
	return nil
}

func (f *File) readAt(buf []byte, offset int64) error {
	n, err := f.r.ReadAt(buf, offset)
	switch {
	case n == len(buf):
		return nil
	case errors.Is(err, io.EOF):
		return errors.New("the Parquet file shrank while it was read")
	}
	return disk.Cause(err)
}

// afford refuses a size that is past the limit.
func (f *File) afford(what string, size int64) error {
	if size <= int64(f.limit) {
		return nil
	}
	err := fmt.Errorf("%s claims %s, above the limit of %s", what, humanize.IBytes(uint64(size)), humanize.IBytes(uint64(f.limit)))
	return problem.Hint(err, "if the file is sound, raise --max-line")
}

func (f *File) blame(err error) error { return fmt.Errorf("%s: %w", f.name, err) }

func damaged(format string, args ...any) error {
	return fmt.Errorf("the Parquet file is damaged: "+format, args...)
}

func errEncrypted() error {
	return problem.Hint(errors.New("the Parquet file is encrypted"), "write a plain copy with a program that has the key")
}

// guard runs code that hands a file's bytes to a library, which may panic on damage.
func guard(decode func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = damaged("%v", cause)
		}
	}()
	return decode()
}
