package agg

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/zeebo/xxh3"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/engine/extsort"
	"github.com/millrace/millrace/internal/engine/keytable"
	"github.com/millrace/millrace/internal/io/spill"
	"github.com/millrace/millrace/internal/scan"
	"github.com/millrace/millrace/internal/sys/mem"
)

// texts is a part that keeps values as they are written: all of them, or the different ones, perhaps with their counts.
type texts struct {
	kind       partKind
	positioned bool   // each value starts with its row's position
	mark       int    // 1 if each ends in its batch.Type, which does not tell values apart
	data       []byte // each value's size as a varint, the value, and for countedTexts its count in 8 bytes
	count      int
	// For different values, an open-addressed set. A slot holds 1 + a value's place in data, and above that
	// some of its hash. It is built on demand, since searching a few values is quicker than hashing one.
	index  []uint64
	sorted []sortedText

	sorter  *extsort.Sorter // the different values that were spilled
	spilled int64           // how many those are, once the sorter has been read
	muted   bool            // new values are counted by firstSights, so they are not kept
}

const (
	fewTexts  = 8
	placeMask = 1<<40 - 1
	// cachedTexts is about how many values stay in a core's own cache.
	cachedTexts = 1 << 14
)

var textSeed = rand.Uint64()

func hashText(value []byte) uint64 { return xxh3.HashSeed(value, textSeed) }

func (t *texts) reset() {
	if t.sorter != nil {
		t.sorter.Close()
	}
	t.sorter, t.spilled, t.muted = nil, 0, false
	t.forget()
}

// forget drops the values in memory.
func (t *texts) forget() {
	t.data, t.count, t.index, t.sorted = emptied(t.data), 0, emptied(t.index), emptied(t.sorted)
}

// at returns the value at a place in data, and the place of the next.
func (t *texts) at(place int) (value []byte, next int) {
	size, n := uint64(t.data[place]), 1
	if size >= 0x80 {
		size, n = binary.Uvarint(t.data[place:])
	}
	next = place + n + int(size)
	return t.data[place+n : next], next + countSize*int(bit(t.kind == countedTexts))
}

const countSize = 8

// times returns how often the value at a place has come, if that is counted, or else 1.
func (t *texts) times(place int) int64 {
	if t.kind != countedTexts {
		return 1
	}
	_, next := t.at(place)
	return int64(binary.LittleEndian.Uint64(t.data[next-countSize:]))
}

// all yields the values with their places, in the order in which they came.
func (t *texts) all(yield func(int, []byte) bool) {
	for place := 0; place < len(t.data); {
		value, next := t.at(place)
		if !yield(place, value) {
			return
		}
		place = next
	}
}

func (t *texts) text(value []byte) []byte { return value[:len(value)-t.mark] }

// takeType gives a value the type that it has in common with an equal one.
func (t *texts) takeType(value, equal []byte) {
	if last := len(value) - 1; t.mark > 0 {
		value[last] = byte(CommonType(batch.Type(value[last]), batch.Type(equal[last])))
	}
}

func (t *texts) add(value []byte) { t.addTimes(value, 1) }

// addNotes takes in the notes at the start of text that have the tag of the first, and returns the rest.
func (t *texts) addNotes(text []byte) []byte {
	for tag := text[0]; len(text) > 0 && text[0] == tag; {
		value, rest := cutSized(text[1:])
		if t.kind == allTexts { // it holds them as a note does
			t.data, t.count = scan.AppendShort(t.data, text[1:len(text)-len(rest)]), t.count+1
		} else {
			t.addTimes(value, 1)
		}
		text = rest
	}
	return text
}

func (t *texts) addTimes(value []byte, times int64) {
	if t.muted {
		return
	}
	place := len(t.data)
	if t.kind != allTexts {
		place = t.claim(value)
	}
	if place == len(t.data) {
		t.data, t.count = appendSized(t.data, value), t.count+1
		if t.kind == countedTexts {
			t.data = binary.LittleEndian.AppendUint64(t.data, 0)
		}
	}
	if t.kind == countedTexts {
		known, next := t.at(place)
		t.takeType(known, value)
		binary.LittleEndian.PutUint64(t.data[next-countSize:], uint64(t.times(place)+times))
	}
}

// claim returns the place of a value. If it is new, that is the end of data, and the index has it.
func (t *texts) claim(value []byte) int {
	if t.count < fewTexts {
		for place, known := range t.all {
			if bytes.Equal(t.text(known), t.text(value)) {
				return place
			}
		}
		return len(t.data)
	}
	if 2*t.count >= len(t.index) {
		t.index = extended(t.index[:0], max(2*len(t.index), 8*fewTexts))
		clear(t.index)
		for place, known := range t.all {
			t.enter(known, place)
		}
	}
	return t.enter(value, len(t.data))
}

// enter gives value a slot with that place, unless it has one, and returns the place in its slot.
func (t *texts) enter(value []byte, place int) int {
	hash := hashText(t.text(value))
	for at := hash; ; at++ {
		slot := &t.index[at&uint64(len(t.index)-1)]
		if *slot == 0 {
			*slot = hash&^placeMask | uint64(place+1)
			return place
		}
		if *slot^hash <= placeMask {
			if known, _ := t.at(int(*slot&placeMask) - 1); bytes.Equal(t.text(known), t.text(value)) {
				return int(*slot&placeMask) - 1
			}
		}
	}
}

func (t *texts) merge(later part) {
	other := later.(*texts)
	var room [64]int
	places := room[:0]
	for place := range other.all {
		if places = append(places, place); len(places) == len(room) {
			t.addAll(other, places)
			places = places[:0]
		}
	}
	t.addAll(other, places)
}

// addAll adds up to 64 of another's values. In a large set each costs two cache misses, which are made to overlap.
func (t *texts) addAll(other *texts, places []int) {
	if len(t.index) > cachedTexts {
		var room [64]uint32
		ahead := room[:len(places)]
		for i, place := range places {
			value, _ := other.at(place)
			ahead[i] = uint32(hashText(t.text(value))) & uint32(len(t.index)-1)
		}
		keytable.Prefetch(t.index, ahead, 1)
		for i, slot := range ahead {
			ahead[i] = uint32(t.index[slot])
		}
		keytable.Prefetch(t.data, ahead, 1)
	}
	for _, place := range places {
		value, _ := other.at(place)
		t.addTimes(value, other.times(place))
	}
}

func (t *texts) cost(partial bool) int64 {
	copies := int64(3)
	if partial {
		copies = 6 // an escaped byte takes three
	}
	if t.kind != allTexts {
		return copies*int64(len(t.data)) + 48*int64(t.count)
	}
	return copies * int64(len(t.data))
}

// spill hands the different values to a sorter. Unless they are counted, that drops those which an earlier spill gave it.
func (t *texts) spill(opts spill.Options, memory int64) error {
	if t.sorter == nil {
		t.sorter = extsort.New(extsort.Options{Memory: memory, Workers: 1, Spill: opts, Unique: t.kind == distinctTexts})
	}
	defer t.forget()
	for place, value := range t.all {
		_, next := t.at(place)
		count := t.data[next:next]
		if t.kind == countedTexts {
			value, count = t.text(value), t.data[next-countSize-t.mark:next]
		} else {
			value = t.sorter.ShortKey(value) // it is only counted, so a huge one need not be read back
		}
		if err := t.sorter.Add(value, count); err != nil {
			return err
		}
	}
	return nil
}

// readSpilled must follow the last spill. It counts the different values, or keeps the commonest.
func (t *texts) readSpilled() error {
	if t.kind == distinctTexts {
		return t.sorter.Each(func(_, _ []byte) error {
			t.spilled++
			return nil
		})
	}
	var current, best []byte
	var times, most int64
	err := t.sorter.Each(func(value, count []byte) error {
		mark := count[:t.mark]
		if times == 0 || !bytes.Equal(value, t.text(current)) {
			current, times = append(append(current[:0], value...), mark...), 0
		} else if t.mark > 0 {
			t.takeType(current[len(value):], mark)
		}
		if times += int64(binary.LittleEndian.Uint64(count[t.mark:])); times > most {
			best, most = append(best[:0], current...), times
		}
		return nil
	})
	if most > 0 {
		t.addTimes(best, most)
	}
	return err
}

// commonest returns the value that has come most often, and of several the least.
func (t *texts) commonest() (best []byte) {
	var most int64
	for place, value := range t.all {
		if times := t.times(place); times > most || times == most && bytes.Compare(t.text(value), t.text(best)) < 0 {
			best, most = value, times
		}
	}
	return best
}

func (t *texts) different() int64 { return int64(t.count) + t.spilled }

// ordered yields the values with their places, in the order in which they are given.
func (t *texts) ordered(yield func(int, []byte) bool) {
	if t.kind == allTexts && !t.positioned {
		t.all(yield)
		return
	}
	if t.positioned && t.byMerging(yield) {
		return
	}
	if t.count >= fewestByRadix && 48*t.count+len(t.data) <= mostByRadix {
		t.byRadix(yield)
		return
	}
	t.sorted = slices.Grow(t.sorted[:0], t.count)
	for place, value := range t.all {
		var start [8]byte
		copy(start[:], value)
		t.sorted = append(t.sorted, sortedText{binary.BigEndian.Uint64(start[:]), place})
	}
	slices.SortFunc(t.sorted, func(x, y sortedText) int {
		if x.start != y.start {
			return cmp.Compare(x.start, y.start)
		}
		a, _ := t.at(x.place)
		b, _ := t.at(y.place)
		return bytes.Compare(a, b)
	})
	for _, s := range t.sorted {
		if value, _ := t.at(s.place); !yield(s.place, value) {
			return
		}
	}
}

// byMerging is ordered for values with positions that lie in a few ascending runs: as a rule, one from each worker.
// If there are more, it yields nothing and reports false.
func (t *texts) byMerging(yield func(int, []byte) bool) bool {
	type run struct {
		at, end  int
		position uint64
	}
	var room [8]run
	runs, last := room[:0], uint64(math.MaxUint64)
	for place := 0; place < len(t.data); {
		value, rest := cutSized(t.data[place:])
		position := binary.BigEndian.Uint64(value)
		if position < last {
			if len(runs) == len(room) {
				return false
			}
			runs = append(runs, run{at: place, position: position})
		}
		place, last = len(t.data)-len(rest), position
		runs[len(runs)-1].end = place
	}
	for len(runs) > 0 {
		slices.SortFunc(runs, func(a, b run) int { return cmp.Compare(a.position, b.position) })
		r, limit := &runs[0], uint64(math.MaxUint64)
		if len(runs) > 1 {
			limit = runs[1].position
		}
		for r.at < r.end { // all the rows of one block follow each other
			value, rest := cutSized(t.data[r.at:])
			if r.position = binary.BigEndian.Uint64(value); r.position > limit {
				break
			}
			if !yield(r.at, value) {
				return true
			}
			r.at = len(t.data) - len(rest)
		}
		if r.at == r.end {
			runs = runs[1:]
		}
	}
	return true
}

// A radix sort is five times as quick for many values, but takes memory that a group's cost leaves out.
const fewestByRadix, mostByRadix = 256, 6 << 20

// radixRoom is that memory, which serves one group after another.
type radixRoom struct {
	extsort.Permutation
	spans         []scan.Span
	places, order []uint32
}

var radixRooms mem.Spares[radixRoom]

func (t *texts) byRadix(yield func(int, []byte) bool) {
	r := cmp.Or(radixRooms.Take(), new(radixRoom))
	defer radixRooms.Keep(r, 2)
	t.data = slices.Grow(t.data, runSlack)
	r.spans, r.places = extended(r.spans[:0], t.count), extended(r.places[:0], t.count)
	for i, place := 0, 0; i < t.count; i++ {
		value, next := t.at(place)
		start := cap(t.data) - cap(value)
		r.spans[i], r.places[i], place = scan.Span{Start: start, End: start + len(value)}, uint32(place), next
	}
	r.order = r.Of(r.order, t.data, r.spans)
	for _, i := range r.order {
		if !yield(int(r.places[i]), textOf(t.data, r.spans[i])) {
			return
		}
	}
}

// A sortedText has the first bytes of a value at hand, which as a rule settle its order.
type sortedText struct {
	start uint64
	place int
}

func (t *texts) join(dst []byte, between string) []byte {
	dst = slices.Grow(dst, len(t.data)+t.count*(max(len(between), 1)-1)+1)
	start := len(dst)
	for _, value := range t.ordered {
		if len(dst) > start && len(between) == 1 {
			dst = append(dst, between[0])
		} else if len(dst) > start {
			dst = append(dst, between...)
		}
		dst = scan.AppendShort(dst, value[PositionSize*bit(t.positioned):])
	}
	return dst
}

func (t *texts) encode(dst []byte) []byte {
	start := len(dst)
	for place, value := range t.ordered {
		if len(dst) > start {
			dst = append(dst, ',')
		}
		if dst = appendText(dst, value); t.times(place) > 1 {
			dst = strconv.AppendInt(append(dst, '*'), t.times(place), 10)
		}
	}
	return dst
}

// mostTimes bounds the count of a text in a partial result, far below what would overflow.
const mostTimes = 1 << 50

func (t *texts) decode(text []byte) ([]byte, bool) {
	return decodeList(text, func(text []byte) ([]byte, bool) {
		value, rest, ok := cutText(text)
		times := 1
		if ok && t.kind == countedTexts && len(rest) > 0 && rest[0] == '*' {
			times, rest, ok = cutCount(rest[1:], mostTimes)
		}
		if ok {
			t.addTimes(value, int64(times))
		}
		return rest, ok
	})
}

// appendText and cutText write and read one value of a partial result: its size, a colon, and its bytes.
func appendText(dst, value []byte) []byte {
	return append(append(strconv.AppendInt(dst, int64(len(value)), 10), ':'), value...)
}

func cutText(text []byte) (value, rest []byte, ok bool) {
	size, text, ok := cutCount(text, len(text))
	if !ok || len(text) <= size || text[0] != ':' {
		return nil, nil, false
	}
	return text[1 : 1+size], text[1+size:], true
}
