package stream

import (
	"encoding/binary"

	"github.com/millrace/millrace/internal/scan"
)

// Runs is a Source that gives a record once, with how often it comes in a row.
type Runs func(use func(key, value []byte, count int) error) error

// Each is a Source.
func (r Runs) Each(sink Sink) error {
	return r(func(key, value []byte, count int) (err error) {
		for ; count > 0 && err == nil; count-- {
			err = sink(key, value)
		}
		return err
	})
}

// AppendValue adds a value to a list.
func AppendValue(list, value []byte) []byte {
	return scan.AppendShort(binary.AppendUvarint(list, uint64(len(value))), value)
}

// CutValue takes the first value off a list.
func CutValue(list []byte) (value, rest []byte) {
	size, n := uint64(list[0]), 1
	if size >= 0x80 {
		size, n = binary.Uvarint(list)
	}
	return list[n:][:size], list[n:][size:]
}

// CutRun takes the first value off a list, with all the equal ones that follow it. Counts of 1 make long runs.
func CutRun(list []byte) (value []byte, count int, rest []byte) {
	value, rest = CutValue(list)
	size, same := len(list)-len(rest), 0 // the list repeats as far as it equals itself, moved on by one value
	for same+8 <= len(rest) && binary.LittleEndian.Uint64(list[same:]) == binary.LittleEndian.Uint64(rest[same:]) {
		same += 8
	}
	for same < len(rest) && list[same] == rest[same] {
		same++
	}
	if same < size {
		return value, 1, rest
	}
	return value, 1 + same/size, rest[same/size*size:]
}

// PutRun is Put, so many times.
func (w *Writer) PutRun(key, value []byte, count int) error {
	for ; count > 0; count-- {
		start := len(w.buffer)
		if err := w.Put(key, value); err != nil {
			return err
		}
		if count > 1 && len(w.buffer) > start && len(key)+len(value) <= longRecord { // the line is still in the buffer
			count -= w.repeat(start, count-1)
		}
	}
	return nil
}

// repeat adds up to most copies of the buffer's last line, which lies from start on, and returns how many.
// It leaves the one that fills the buffer to Put.
func (w *Writer) repeat(start, most int) (copies int) {
	size := len(w.buffer) - start
	copies = min(most, (writeSize-len(w.buffer))/size)
	for end := len(w.buffer) + copies*size; len(w.buffer) < end; {
		w.buffer = append(w.buffer, w.buffer[start:min(len(w.buffer), start+end-len(w.buffer))]...)
	}
	return copies
}
