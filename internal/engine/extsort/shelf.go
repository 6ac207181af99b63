package extsort

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/millrace/millrace/internal/io/spill"
	"github.com/millrace/millrace/internal/sys/mem"
)

// A shelf keeps giant records on disk while stubs are sorted in their places. Carried through the merges
// like any other, a record longer than memory would be copied a dozen times and merged two runs at a time.
//
// A stub's value says where the giant lies. Its key is the giant's, if that is no longer than an ordinary
// record's can be. Otherwise it is the start of the giant's key and a label, which is chosen to lie
// between the labels of the next lower and higher keys on the shelf. That sorts just as the whole key would.
type shelf struct {
	file  *spill.File
	limit int // a record with more bytes is a giant
	page  int
	used  atomic.Bool // a stub has been made, of either kind

	mu     sync.Mutex
	keys   []longKey // ascending, each once
	frames []byte
	err    error // the first; adding a record cannot fail, so this waits for the commit
}

const shelfPage = 64 << 10

// A longKey is a key on the shelf that is past the limit.
type longKey struct {
	extent spill.Extent
	label  []uint32 // the digits of a fraction; the last is not 0
}

// A giant is where a record lies on the shelf.
type giant struct {
	Key, Value       spill.Extent
	KeyLen, ValueLen int64
}

func readStub(value []byte) (g giant) {
	_, _ = binary.Decode(value, binary.NativeEndian, &g)
	return g
}

// put shelves a record, and returns the key and value of its stub.
func (s *shelf) put(key, value []byte) (stubKey, stubValue []byte) {
	s.used.Store(true)
	s.mu.Lock()
	defer s.mu.Unlock()
	g := giant{Value: s.write(value), KeyLen: int64(len(key)), ValueLen: int64(len(value))}
	if len(key) > s.limit {
		stubKey, g.Key = s.putKey(key)
	} else {
		stubKey, g.Key = key, s.write(key)
	}
	stubValue, _ = binary.Append(nil, binary.NativeEndian, g) // its size is fixed
	return stubKey, stubValue
}

// Abridge returns a key of bounded length that compares with other abridged keys as the whole keys do.
// It may be called from any goroutine.
func (s *Sorter) Abridge(key []byte) []byte {
	if len(key) <= s.shelf.limit {
		return key
	}
	s.shelf.mu.Lock()
	defer s.shelf.mu.Unlock()
	short, _ := s.shelf.putKey(key)
	return short
}

// putKey shelves a key that is past the limit, unless it is there, and returns what stands for it.
func (s *shelf) putKey(key []byte) ([]byte, spill.Extent) {
	at, found := slices.BinarySearchFunc(s.keys, key, s.compare)
	if !found {
		var low, high []uint32
		if at > 0 {
			low = s.keys[at-1].label
		}
		if at < len(s.keys) {
			high = s.keys[at].label
		}
		s.keys = slices.Insert(s.keys, at, longKey{s.write(key), labelBetween(low, high)})
	}
	short := slices.Clone(key[:s.limit])
	for _, digit := range s.keys[at].label {
		short = binary.BigEndian.AppendUint32(short, digit)
	}
	return short, s.keys[at].extent
}

// labelBetween returns a label above low and below high. Either may be nil, for no bound.
func labelBetween(low, high []uint32) (label []uint32) {
	const stride = 256 // keys that come in order would use up a digit in 32 halvings
	highest, lowest := high == nil && low != nil, low == nil && high != nil
	for i := 0; ; i++ {
		from, to := uint64(0), uint64(1<<32)
		if i < len(low) {
			from = uint64(low[i])
		}
		if high != nil {
			to = uint64(high[i])
		}
		switch half := (to - from) / 2; {
		case half == 0:
			label = append(label, uint32(from))
			if from < to {
				high = nil
			}
		case highest:
			return append(label, uint32(from+min(half, stride)))
		case lowest:
			return append(label, uint32(to-min(half, stride)))
		default:
			return append(label, uint32(from+half))
		}
	}
}

// compare compares a key on the shelf with one in memory, a page at a time.
func (s *shelf) compare(shelved longKey, key []byte) int {
	for pages := s.file.Reader(shelved.extent); ; {
		page, err := pages.Next()
		if err != nil {
			if !errors.Is(err, io.EOF) {
				s.err = cmp.Or(s.err, err)
			}
			return cmp.Compare(0, len(key))
		}
		if order := bytes.Compare(page, key[:min(len(page), len(key))]); order != 0 {
			return order
		}
		key = key[len(page):]
	}
}

func (s *shelf) write(text []byte) (whole spill.Extent) {
	for page := range slices.Chunk(text, s.page) {
		if s.err != nil {
			break
		}
		var extent spill.Extent
		s.frames = s.file.Frame(s.frames[:0], page)
		extent, s.err = s.file.Append(s.frames)
		whole = whole.Extend(extent)
	}
	return whole
}

func (s *shelf) failure() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.err
}

// restore adds a giant to a batch, with or without its key.
func (s *shelf) restore(b *Batch, g giant, withKey bool) error {
	if !withKey {
		g.Key, g.KeyLen = spill.Extent{}, 0
	}
	if size := len(b.data) + longHeader + int(g.ValueLen+g.KeyLen) + slack; size > cap(b.data) {
		b.data = mem.Move(b.data, b.data, size+len(b.data)/4+s.page)
	}
	b.data = appendHeader(b.data, int(g.ValueLen), int(g.ValueLen), int(g.KeyLen))
	for _, extent := range []spill.Extent{g.Value, g.Key} {
		for pages := s.file.Reader(extent); ; {
			page, err := pages.Next()
			if errors.Is(err, io.EOF) {
				break
			}
			if err != nil {
				return err
			}
			b.data = append(b.data, page...)
		}
	}
	return nil
}
