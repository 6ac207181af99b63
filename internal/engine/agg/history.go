package agg

// Grouped input must not bring a key back, or its result would be printed twice. A History checks that for any
// number of keys, in three stages:
//
//  1. While keys keep a trend (trend.go) none can come back, so they are only logged. Sorted input ends here.
//  2. At the first that does not, the log is loaded into a hash table, which finds a repeat at once.
//  3. Whenever that table is full it is emptied into a sorter, which finds the repeats among those keys at the end.

import (
	"bytes"
	"errors"
	"io"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/millrace/millrace/internal/engine/extsort"
	"github.com/millrace/millrace/internal/engine/keytable"
	"github.com/millrace/millrace/internal/io/spill"
	"github.com/millrace/millrace/internal/scan"
)

const (
	// A key of over wholeKey bytes is remembered by so many of them, and a 128-bit hash of all.
	wholeKey, hashSize = 64, 16
	// leastHistory holds a million short keys. It lies within the memory that a tool may take beside its budget.
	leastHistory = 33 << 20
)

// Keys is a list of keys for a History: for each, its size as a byte and then its text.
type Keys []byte

// Append adds a key to the list.
func (k Keys) Append(key []byte) Keys {
	if len(key) <= wholeKey {
		return appendShort(append(k, byte(len(key))), key)
	}
	hash := xxh3.Hash128Seed(key, textSeed).Bytes()
	return append(append(append(k, wholeKey+hashSize), key[:wholeKey]...), hash[:]...)
}

// Rest returns the list without its first key.
func (k Keys) Rest() Keys { return k[1+int(k[0]):] }

// A History remembers keys, to find one that comes back. Close it when done.
type History struct {
	memory int64
	spill  spill.Options

	log    journal
	table  *keytable.Table[int64] // nil while keys keep a trend
	sorter *extsort.Sorter        // nil until the table has been full

	hashed keytable.Batch
	spans  []scan.Span
}

// NewHistory returns a history of no keys.
func NewHistory(memory int64, opts spill.Options) *History {
	memory = max(memory, leastHistory)
	return &History{memory: memory, spill: opts, log: newJournal(memory/4, opts)}
}

// Add remembers keys, and returns the index of one that it finds to be known, or -1. If the caller says that they
// are sorted, so are all the keys so far, in the same order.
func (h *History) Add(keys Keys, sorted bool) (int, error) {
	if sorted && h.table == nil {
		_, err := h.log.add(keys)
		return -1, err
	}
	if h.table == nil {
		if err := h.loadLog(); err != nil {
			return -1, err
		}
	}
	return h.insert(keys)
}

func (h *History) loadLog() error {
	h.table = keytable.New[int64](nil, int(h.memory))
	defer h.log.close()
	return h.log.each(func(keys []byte) error {
		_, err := h.insert(keys)
		return err
	})
}

func (h *History) insert(keys Keys) (int, error) {
	keys = slices.Grow(keys, slack)
	for at, done := 0, 0; at < len(keys); done += len(h.spans) {
		h.spans = h.spans[:0]
		for at < len(keys) && len(h.spans) < keytable.BatchSize {
			span := scan.Span{Start: at + 1, End: at + 1 + int(keys[at])}
			h.spans, at = append(h.spans, span), span.End
		}
		h.table.Hash(&h.hashed, keys, h.spans)
		if h.table.SizeWith(&h.hashed) > int(h.memory) {
			if err := h.emptyTable(); err != nil {
				return -1, err
			}
		}
		next := h.table.Len()
		numbers, err := h.table.Insert(&h.hashed)
		if err != nil {
			return -1, err
		}
		for i, number := range numbers {
			if int(number) != next+i {
				return done + i, nil
			}
		}
	}
	return -1, nil
}

func (h *History) emptyTable() error {
	if h.sorter == nil {
		h.sorter = extsort.New(extsort.Options{Memory: h.memory / 4, Workers: 1, Spill: h.spill})
	}
	defer h.table.Close()
	var room [slack]byte
	for number := range h.table.Len() {
		if err := h.sorter.Add(h.table.Key(number, &room), nil); err != nil {
			return err
		}
	}
	return nil
}

// Finish reports whether a key came back that Add did not find, and returns it, or its start if it is long.
func (h *History) Finish() (key []byte, found bool, err error) {
	if h.sorter == nil {
		return nil, false, nil
	}
	if err := h.emptyTable(); err != nil {
		return nil, false, err
	}
	first := true
	err = h.sorter.Each(func(next, _ []byte) error {
		if !first && bytes.Equal(next, key) {
			return io.EOF
		}
		key, first = append(key[:0], next...), false
		return nil
	})
	if errors.Is(err, io.EOF) {
		return key[:min(len(key), wholeKey)], true, nil
	}
	return nil, false, err
}

// Close frees the memory and the disk space.
func (h *History) Close() {
	h.log.close()
	if h.table != nil {
		h.table.Close()
	}
	if h.sorter != nil {
		h.sorter.Close()
	}
}

// appendAll is Append for many keys, which have slack.
func (k Keys) appendAll(data []byte, keys []scan.Span) Keys {
	at := len(k)
	k = extended(k, len(keys)*(1+wholeKey+hashSize))
	for _, span := range keys {
		size := span.End - span.Start
		if size > slack {
			at = len(k[:at].Append(textOf(data, span)))
			continue
		}
		from, to := (*[slack]byte)(data[span.Start:span.Start+slack:span.Start+slack]), (*[1 + slack]byte)(k[at:at+1+slack:at+1+slack])
		to[0], *(*[16]byte)(to[1:]), *(*[8]byte)(to[17:]) = byte(size), [16]byte(from[:]), [8]byte(from[16:])
		at += 1 + size
	}
	return k[:at]
}
