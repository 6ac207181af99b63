package bunzip

// The sorted rotations make a linked list: each place holds a byte of the text, and leads to the place of the byte before
// it. That is where the rotations that start with this byte begin, plus the number of equal bytes at earlier places.
//
// The list is far larger than a core's cache, so one walk along it waits for memory at every step. Instead, several walkers
// set out from regularly spaced places, called posts, and each stops at the next post that it meets. Their waits overlap.
// One pass along the list then copies those stretches whole, and takes single steps only where no walker came.
const (
	walkers     = 32
	postSpacing = 256
)

// A link is a byte, plus oneMore for each equal byte at an earlier place.
type link uint32

const oneMore = 256

// A stretch is the text that ends at a post.
type stretch struct {
	from, to uint32 // where a walker wrote it
	next     uint32 // the place of the byte before it
}

type unsorter struct {
	links     [1 << 20]link // the size spares a check of each index, and leaves room past the largest block
	unused    [256]link     // the next link of each byte
	firsts    [256]uint32   // the first rotation that starts with each byte
	stretches [1 << 20 / postSpacing]stretch
	room      [1 << 20]byte
}

const placeMask = 1<<20 - 1

func (u *unsorter) reset() {
	for value := range u.unused {
		u.unused[value] = link(value)
	}
}

// unsort fills text from the links, of which the text's own rotation has number origin.
func (u *unsorter) unsort(text []byte, origin int) {
	var total uint32
	for value, l := range u.unused {
		u.firsts[value], total = total, total+uint32(l/oneMore)
	}
	u.walk(total)
	for place, left := uint32(origin), len(text); left > 0; {
		if s := &u.stretches[place&placeMask/postSpacing]; place%postSpacing == 0 && s.to > s.from {
			size := min(int(s.to-s.from), left)
			left -= copy(text[left-size:], u.room[int(s.to)-size:s.to])
			place = s.next
			continue
		}
		left--
		l := u.links[place&placeMask]
		text[left], place = byte(l), u.follow(l)
	}
}

func (u *unsorter) follow(l link) (place uint32) { return u.firsts[byte(l)] + uint32(l/oneMore) }

// walk writes stretches into the room, each from its end, until a walker finds no post left to start from.
// No place is passed twice, and the walkers keep step, so an equal share of the block's size is enough for each.
func (u *unsorter) walk(size uint32) {
	posts, share := (size+postSpacing-1)/postSpacing, size/walkers
	clear(u.stretches[:posts])
	if posts < 2*walkers {
		return
	}
	var place, post, to [walkers]uint32
	for w := range uint32(walkers) {
		place[w], post[w], to[w] = w*postSpacing, w, (w+1)*share
	}
	var found [walkers]link
	taken := uint32(walkers)
	for left := share; left > 0 && taken+walkers <= posts; left-- {
		at := left - 1
		for w := range walkers { // a loop so short has all its loads under way at once
			found[w] = u.links[place[w]&placeMask]
		}
		for w := range walkers {
			next := u.follow(found[w])
			u.room[at&placeMask], place[w] = byte(found[w]), next
			if next%postSpacing == 0 {
				u.stretches[post[w]] = stretch{at, to[w], next}
				place[w], post[w], to[w] = taken*postSpacing, taken, at
				taken++
			}
			at += share
		}
	}
}
