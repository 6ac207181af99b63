package join

// A join whose RIGHT does not fit in memory.
//
// The usual way parts both sides by hash, joins each pair of parts, and sorts the lines back into LEFT's
// order. Here nothing is sorted, and LEFT's texts are never parted:
//
//  1. RIGHT's rows go to the parts, and so do LEFT's keys. LEFT's texts go to one stream, the trail, each
//     with the number of the part that its key went to.
//  2. Each part is loaded into a table, and gives an answer for each of its keys of LEFT, in order: the list
//     of the texts that match. If the kind keeps RIGHT, it also gives a verdict for each of its rows of
//     RIGHT: an empty list, or the row's text if nothing matched it.
//  3. The trail is read again, and each row takes the next answer of its part. A trail of RIGHT's rows does
//     the same for the verdicts.
//
// Unless the kind keeps LEFT, a filter of RIGHT's keys stays in memory, and stops most rows that have no match before all that.
// Where LEFT can be read twice, its trail is not stored, but made at the second reading. That nearly halves what is written.
//
// A part that is still too large is parted again in the same way, by other bits of the hash. That cannot
// split the rows of one key, so each parting gives one key a part of its own, which needs no table. It picks
// the key of the row that did not fit: the more rows a key has, the likelier it is to be that one.

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/scan"
)

const (
	fewestParts = 16
	mostParts   = 256       // a part's number is a byte
	partMemory  = 256 << 10 // of -S for each part: its buffers take a third of that
	hugeField   = 512 << 10
	lonePart    = 0 // the part of one key

	leftTrail, rightTrail = 0, 1
)

// parts are the streams of one parting.
type parts struct {
	opts     *Options
	count    int
	depth    int
	loneKey  []byte
	loneHash uint64

	right, keys, trails *store
	answers             *store // and after those of all parts, their verdicts

	filter *filter // of RIGHT's keys, if the rows of LEFT that it stops are of no use

	router // for those who route rows one goroutine at a time

	huge bool // some field is, so that there is room to work on only one part at a time
}

func newParts(opts *Options, memory int64, depth int, loneKey []byte) *parts {
	count := int(min(max(memory/partMemory, fewestParts), mostParts))
	share := min(memory/8, 32<<20) // past that, the system's cache does as well
	lone := oneText(loneKey)
	return &parts{
		opts: opts, count: count, depth: depth,
		loneKey: lone.At(0), loneHash: new(hasher).hash(lone.Data, lone.Spans).Hash(0),
		right: newStore(count, share, opts), keys: newStore(count, share, opts),
		trails: newStore(2, share/8, opts), answers: newStore(2*count, share, opts),
	}
}

func (p *parts) close() {
	for _, s := range []*store{p.right, p.keys, p.trails, p.answers} {
		s.close()
	}
}

const odd = 0x9e3779b97f4a7c15

// route appends the part of each key to routes, and returns the keys' fingerprint too.
func (p *parts) route(routes []byte, h *hasher, keys batch.Column) ([]byte, fingerprint) {
	salt := uint64(p.depth+1) * odd
	hashed := h.hash(keys.Data, keys.Spans)
	defer hashed.Release()
	routes = slices.Grow(routes, len(keys.Spans))
	added, others := routes[len(routes):][:len(keys.Spans)], uint64(p.count-1)
	sum, scale := uint64(0), uint64(1)
	for i := range added {
		hash := hashed.Hash(i)
		sum, scale = sum*odd+hash, scale*odd
		hi, lo := bits.Mul64(hash^salt, odd)
		added[i] = byte(1 + (hi^lo)>>32*others>>32)
		if hash == p.loneHash && bytes.Equal(keys.At(i), p.loneKey) {
			added[i] = lonePart
		}
	}
	return routes[:len(routes)+len(added)], fingerprint{sum, scale - 1}
}

// routedKeys are fields on their way to the parts, and what goes to the trail with them.
type routedKeys struct {
	parts [mostParts][]byte
	trail []byte
	keys  fingerprint
	huge  bool // one of the fields is
}

func (r *routedKeys) add(routes []byte, keys batch.Column) {
	for i, key := range keys.Spans[:len(routes)] {
		part := &r.parts[routes[i]]
		n, size := len(*part), key.End-key.Start
		if size > shortText || cap(*part)-n <= shortText {
			*part, r.huge = appendField(slices.Grow(*part, shortText+1), keys.At(i)), r.huge || size > hugeField
			continue
		}
		room := (*[shortText + 1]byte)((*part)[n : n+shortText+1])
		scan.MoveShort((*[shortText]byte)(room[1:]), (*[shortText]byte)(keys.Data[key.Start:key.Start+shortText]))
		room[0] = byte(size + 1)
		*part = (*part)[:n+1+size]
	}
}

func (r *routedKeys) reset() {
	for i, data := range &r.parts {
		r.parts[i] = data[:0]
		if cap(data) > readSize && cap(data) > min(4*len(data), hugeField) { // or sorted input would make them all large in turn
			r.parts[i] = nil
		}
	}
	r.trail, r.keys = emptied(r.trail), fingerprint{}
}

func (p *parts) write(r *routedKeys, to *store, trail int) error {
	defer r.reset()
	p.huge = p.huge || r.huge
	for part, data := range &r.parts {
		if len(data) > 0 {
			if err := to.append(part, data); err != nil {
				return err
			}
		}
	}
	return p.trails.append(trail, r.trail)
}

// A router sends rows to their parts, for one goroutine.
type router struct {
	hasher hasher
	routes []byte
	routed routedKeys
	used   bool // it has rows of RIGHT that are yet to be written
}

// addRight takes each row as its key, and then its text and its place if the join has use for them.
func (r *router) addRight(p *parts, rows *Rows) {
	r.routes, _ = p.route(r.routes[:0], &r.hasher, rows.Keys)
	if r.used = true; p.filter != nil {
		p.filter.add(0, rows.Len(), rows.Keys.At)
	}
	pairs := p.opts.Kind.Pairs()
	var place [8]byte
	for i, part := range r.routes {
		key, text := rows.Keys.At(i), []byte(nil)
		data := appendField(r.routed.parts[part], key)
		if pairs {
			text = rows.Texts.At(i)
			data = appendField(data, text)
		}
		if p.opts.Unique {
			binary.LittleEndian.PutUint64(place[:], rows.Places[i])
			data = appendField(data, place[:])
		}
		r.routed.parts[part], r.routed.huge = data, r.routed.huge || len(key)+len(text) > hugeField
	}
	if p.opts.Kind.KeepsRight() {
		r.routed.trail = append(r.routed.trail, r.routes...)
	}
}

// writeRight stores the rows that a router has taken.
func (p *parts) writeRight(r *router) error {
	r.used = false
	return p.write(&r.routed, p.right, rightTrail)
}

func (p *parts) addRight(rows *Rows) error {
	p.router.addRight(p, rows)
	return p.writeRight(&p.router)
}

// eachRight calls take with the rows that addRight stored in a part, some at a time.
func (p *parts) eachRight(part int, take func(*Rows) error) error {
	var rows Rows
	var places batch.Column
	columns := []*batch.Column{&rows.Keys}
	if p.opts.Kind.Pairs() {
		columns = append(columns, &rows.Texts)
	}
	if p.opts.Unique {
		columns = append(columns, &places)
	}
	r := p.right.reader(part)
	for r.rows(columns...) {
		rows.Places = rows.Places[:0]
		for i := range places.Spans {
			rows.Places = append(rows.Places, binary.LittleEndian.Uint64(places.At(i)))
		}
		if err := take(&rows); err != nil {
			return err
		}
	}
	return r.err
}

// eachKeys calls take with LEFT's keys in a part, some at a time.
func (p *parts) eachKeys(part int, take func(batch.Column) error) error {
	var keys batch.Column
	r := p.keys.reader(part)
	for r.rows(&keys) {
		if err := take(keys); err != nil {
			return err
		}
	}
	return r.err
}
