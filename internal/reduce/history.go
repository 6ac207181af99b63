package reduce

import (
	"github.com/millrace/millrace/internal/agg"
	"github.com/millrace/millrace/internal/mem"
)

// remembered is how many keys the check for a key that comes back covers.
const remembered = 1 << 20

// history remembers the last keys, in a ring.
//
// While keys ascend none can come back, so they are only copied in. At the first that does not, the
// ring gets an index: hash chains from newer keys to older, as in deflate's window. Nothing is ever
// taken out of a chain. A link to a key that has been overwritten shows by not leading to an older one.
type history struct {
	ring  []agg.KeyID
	next  int      // where the next key goes
	full  bool     // the ring has gone round
	heads []uint32 // for each hash, 1 + the place of its newest key
	links []uint32 // for each place, 1 + that of the key before it with the same hash
}

// newHistory returns a history of size keys, which is a power of two.
func newHistory(size int) *history { return &history{ring: mem.Slab[agg.KeyID](size)} }

// add remembers keys, and returns the index of the first that is already known, or -1. If the caller
// says that they are ascending, they are also above the last key added.
func (h *history) add(keys []agg.KeyID, ascending bool) int {
	if ascending && h.heads == nil {
		for len(keys) > 0 {
			n := copy(h.ring[h.next:], keys)
			keys = keys[n:]
			h.advance(n)
		}
		return -1
	}
	if h.heads == nil {
		h.buildIndex()
	}
	for i, key := range keys {
		if h.holds(key) {
			return i
		}
		h.ring[h.next] = key
		h.link(h.next)
		h.advance(1)
	}
	return -1
}

func (h *history) advance(n int) {
	if h.next += n; h.next == len(h.ring) {
		h.next, h.full = 0, true
	}
}

func (h *history) buildIndex() {
	h.heads, h.links = mem.Slab[uint32](len(h.ring)), mem.Slab[uint32](len(h.ring))
	for place := h.next; h.full && place < len(h.ring); place++ {
		h.link(place)
	}
	for place := range h.next {
		h.link(place)
	}
}

func (h *history) head(key agg.KeyID) *uint32 { return &h.heads[key.Hash()&uint64(len(h.heads)-1)] }

func (h *history) link(place int) {
	head := h.head(h.ring[place])
	h.links[place], *head = *head, uint32(place+1)
}

func (h *history) holds(key agg.KeyID) bool {
	newerAge := -1
	for link := int(*h.head(key)); link != 0; link = int(h.links[link-1]) {
		age := (h.next - link) & (len(h.ring) - 1)
		if age <= newerAge {
			break
		}
		if h.ring[link-1] == key {
			return true
		}
		newerAge = age
	}
	return false
}
