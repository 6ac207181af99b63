package agg

import (
	"encoding/binary"
	"iter"
	"math"

	"github.com/millrace/millrace/internal/decimal"
	"github.com/millrace/millrace/internal/engine/keytable"
)

// notes is all that groups must remember besides their cells, in one array without pointers.
//
// Each group has pages of its own, which double in size, so that reading a group's notes back is not a
// cache miss for each. The pages form a ring: knowing the last is enough to append, and to read in order.
type notes struct {
	pages []byte
	tails []tail   // for each group, its last page. Appending then touches only the end of that.
	best  []picked // for each group, one for each pick

	places []uint32 // for warm
}

// A tail is a page that is being filled: where it starts, where its content ends, and where its room does.
// The zero value is no page.
type tail struct{ start, at, end uint32 }

// picked is where the value of a pick lies in the pages. Its size is 0 if there is none.
type picked struct {
	start, size uint32
	word        uint64 // the first bytes of a least or greatest text
}

// A page is a head of two 4-byte numbers and then whole notes.
const (
	nextPage = 4 * iota // the offset of the next in the ring
	pageEnd             // the offset at which its notes end or, in the last, how many bytes of notes lie before it
	pageHead

	smallestPage, largestPage = 20, 1 << 10
	// smallNoteSize is the size of a note that holds a Small, if its tag takes one byte.
	smallNoteSize = 10
	// cachedGroups is about how many groups can have the ends of their notes in a core's own cache.
	cachedGroups = 1 << 11
)

// A noteTag says what a note holds, and for which of the plan's parts.
// A note is its tag and the size of its body, as varints, and then the body.
type noteTag uint32

const (
	smallNote   noteTag = iota // a Small for a sample, or a hash for a sketch
	wideNote                   // a decimal.Wide, for a total
	valueNote                  // a value as it stood in the input
	partialNote                // all the parts of a partial result
	manyNotes                  // in a batch only: whole notes, from another group
	paddedNote                 // a value, and then room for a longer one; the last byte says how much
	columnNote                 // in a window: a value for all the text parts of a column, which the tag names in place of a part

	formBits = 3
)

// kind returns the kind of part that a value is for. For other notes it returns rowCount, which takes no values.
func (tag noteTag) kind(p *Plan) partKind {
	if tag%(1<<formBits) != valueNote {
		return rowCount
	}
	return p.parts[tag>>formBits].kind
}

// of returns the tag for a note of this form and the given part.
func (tag noteTag) of(part int) noteTag { return noteTag(part)<<formBits | tag }

func (n *notes) clear() { n.pages, n.tails, n.best = n.pages[:0], n.tails[:0], n.best[:0] }

func (n *notes) has(group int) bool { return group < len(n.tails) && n.tails[group].end != 0 }

func (n *notes) head(page, field uint32) uint32 {
	return binary.LittleEndian.Uint32(n.pages[page+field:])
}

func (n *notes) setHead(page, field, value uint32) {
	binary.LittleEndian.PutUint32(n.pages[page+field:], value)
}

func appendNoteHead(dst []byte, tag noteTag, size int) []byte {
	return binary.AppendUvarint(binary.AppendUvarint(dst, uint64(tag)), uint64(size))
}

// add appends a note to those of a group.
func (n *notes) add(group int, tag noteTag, body []byte) {
	var room [2 * binary.MaxVarintLen32]byte
	head := room[:0]
	if tag != manyNotes {
		head = appendNoteHead(head, tag, len(body))
	}
	note := n.extend(group, uint32(len(head)+len(body)))
	copy(note[copy(note, head):], body)
}

// addPick notes the value of a pick only if it beats the best so far, and in its place if it can.
// So these take no more room for more rows, even in sorted input. slot is the text's index in n.best. If the text is known
// to be above all before it, as one is that starts with its position, the best is spared a look, which would miss the cache.
func (n *notes) addPick(group, slot int, kind partKind, above bool, tag noteTag, text []byte) {
	if known := len(n.best); slot >= known {
		n.best = extended(n.best, slot+1-known)
		clear(n.best[known:])
	}
	best := &n.best[slot]
	body := n.pages[best.start:][:best.size]
	if best.size > 0 && (above && kind == leastText || !above && !kind.prefers(text, unpadded(body))) {
		return
	}
	if room := len(body) - len(text); room < 1 || room > math.MaxUint8 {
		size := len(text) + 1 + min(len(body)/2, math.MaxUint8-1)
		var room [2 * binary.MaxVarintLen32]byte
		head := appendNoteHead(room[:0], tag-valueNote+paddedNote, size)
		note := n.extend(group, uint32(len(head)+size))
		body, *best = note[copy(note, head):], picked{start: n.tails[group].at - uint32(size), size: uint32(size)}
	}
	var first [8]byte
	copy(first[:], text)
	body[len(body)-1], best.word = byte(len(body)-copy(body, text)), binary.BigEndian.Uint64(first[:])
}

func unpadded(body []byte) []byte { return body[:len(body)-int(body[len(body)-1])] }

// addSmalls is add for the commonest note, a value for a sample from each row of a batch (BenchmarkMedian).
func (n *notes) addSmalls(groups []uint32, part int, values []decimal.Small) {
	tag := smallNote.of(part)
	for i := 0; i < len(groups); i++ {
		if tag < 0x80 {
			i += addWhileRoom(n.pages, n.tails, groups[i:], values[i:len(groups)], byte(tag))
		}
		if i < len(groups) && values[i] != decimal.None {
			var room [8]byte
			n.add(int(groups[i]), tag, binary.LittleEndian.AppendUint64(room[:0], uint64(values[i])))
		}
	}
}

// warm starts to fetch the places where some groups' next notes will go.
func (n *notes) warm(groups []uint32) {
	n.places = extended(n.places[:0], len(groups))
	tails, places := n.tails, n.places[:len(groups)]
	for i, group := range groups {
		places[i] = tails[min(int(group), len(tails)-1)].at + smallNoteSize - 1
	}
	keytable.Prefetch(n.pages, places, 1)
}

// addWhileRoomPortable notes values until one is None or needs a new page, and returns how many it has noted.
func addWhileRoomPortable(pages []byte, tails []tail, groups []uint32, values []decimal.Small, tag byte) int {
	values = values[:len(groups)]
	for i, group := range groups {
		if int(group) >= len(tails) || values[i] == decimal.None {
			return i
		}
		last := &tails[group]
		at := int(last.at)
		if at+smallNoteSize > int(last.end) {
			return i
		}
		note := pages[at : at+smallNoteSize : at+smallNoteSize]
		binary.LittleEndian.PutUint16(note, uint16(tag)|8<<8)
		binary.LittleEndian.PutUint64(note[2:], uint64(values[i]))
		last.at += smallNoteSize
	}
	return len(groups)
}

// cutSmallNotes appends the Smalls of the notes at the start of text that are like the first, and returns the rest.
func cutSmallNotes(smalls []decimal.Small, text []byte) (_ []decimal.Small, rest []byte) {
	for tag := text[0]; len(text) >= smallNoteSize && text[0] == tag; text = text[smallNoteSize:] {
		smalls = append(smalls, decimal.Small(binary.LittleEndian.Uint64(text[2:])))
	}
	return smalls, text
}

// extend returns the next size bytes of a group's notes.
func (n *notes) extend(group int, size uint32) []byte {
	if known := len(n.tails); group >= known {
		n.tails = extended(n.tails, group+1-known)
		clear(n.tails[known:])
	}
	last := &n.tails[group]
	if last.at+size > last.end {
		n.addPage(last, size)
	}
	last.at += size
	return n.pages[last.at-size : last.at]
}

func (n *notes) addPage(last *tail, need uint32) {
	page := uint32(len(n.pages))
	first, room, before := page, uint32(smallestPage), uint32(0)
	if last.end != 0 {
		first, room = n.head(last.start, nextPage), min(2*(last.end-last.start-pageHead), largestPage)
		before = uint32(n.sizeUpTo(*last))
		n.setHead(last.start, nextPage, page)
		n.setHead(last.start, pageEnd, last.at)
	}
	room = max(room, need)
	n.pages, *last = extended(n.pages, int(pageHead+room)), tail{page, page + pageHead, page + pageHead + room}
	n.setHead(page, nextPage, first)
	n.setHead(page, pageEnd, before)
}

// of yields a group's notes in order, a page at a time.
func (n *notes) of(group int) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		if !n.has(group) {
			return
		}
		last := n.tails[group]
		for page := n.head(last.start, nextPage); page != last.start; page = n.head(page, nextPage) {
			held := n.pages[page+pageHead : n.head(page, pageEnd)]
			keytable.Prefetch(n.pages[n.head(page, nextPage):], pageLines[:min(2*len(held), largestPage)/cacheLine+1], cacheLine)
			if !yield(held) {
				return
			}
		}
		yield(n.pages[last.start+pageHead : last.at])
	}
}

// sizeOf returns the bytes in a group's notes.
func (n *notes) sizeOf(group int) int {
	if !n.has(group) {
		return 0
	}
	return n.sizeUpTo(n.tails[group])
}

func (n *notes) sizeUpTo(last tail) int {
	return int(n.head(last.start, pageEnd) + last.at - last.start - pageHead)
}

// addNotes takes in whole notes.
func (g *group) addNotes(text []byte) {
	for len(text) > 0 {
		if rest := g.addAlike(text); len(rest) < len(text) {
			text = rest
			continue
		}
		tag, tagSize := binary.Uvarint(text)
		var body []byte
		body, text = cutSized(text[tagSize:])
		g.addNote(noteTag(tag), body)
	}
}

// addAlike takes in the notes at the start of text that have one tag, if their part has a quick way, and returns the rest.
func (g *group) addAlike(text []byte) []byte {
	tag := noteTag(text[0])
	form := tag % (1 << formBits)
	if tag >= 0x80 || form != smallNote && form != valueNote {
		return text
	}
	switch part := g.parts[tag>>formBits].(type) {
	case *texts:
		text = part.addNotes(text)
	case *sample:
		if held := len(part.smalls); form == smallNote {
			part.smalls, text = cutSmallNotes(part.smalls, text)
			part.count, part.sorted = part.count+int64(len(part.smalls)-held), false
		}
	case *hashSketch:
		if form == smallNote {
			part.listed, text = cutSmallNotes(part.listed, text)
			part.limitList()
		}
	case *histogram:
		if form == smallNote {
			part.listed, text = cutSmallNotes(part.listed, text)
			part.limitList()
		}
	}
	return text
}

func (g *group) addNote(tag noteTag, body []byte) {
	if tag%(1<<formBits) == columnNote {
		for _, part := range g.plan.columns[tag>>formBits].textParts {
			g.parts[part].add(body)
		}
		return
	}
	switch part := g.parts[tag>>formBits]; tag % (1 << formBits) {
	case smallNote:
		part.(interface{ addSmall(decimal.Small) }).addSmall(decimal.Small(binary.LittleEndian.Uint64(body)))
	case wideNote:
		part.(*total).fold(g.SetWide(&g.x, body))
	case valueNote:
		part.add(body)
	case paddedNote:
		part.add(unpadded(body))
	case partialNote:
		g.mergeParts(body)
	default:
		g.addNotes(body)
	}
}
