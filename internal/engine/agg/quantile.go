package agg

import (
	"math"
	"slices"
	"sort"
	"strconv"

	"github.com/millrace/millrace/internal/decimal"
	"github.com/millrace/millrace/internal/io/spill"
	"github.com/millrace/millrace/internal/sys/mem"
)

// sample is the part that quantiles need: every number of a group.
type sample struct {
	smalls  []decimal.Small
	repeats []repeat // numbers that are no Small, and those that a partial result gave with a count
	count   int64
	extra   int64 // the memory of repeats
	sorted  bool
	limit   int64       // the memory that its group may have
	free    func()      // if smalls is outside the heap
	disk    *diskSample // the numbers that were spilled, which count leaves out
	*arithmetic
}

type repeat struct {
	value decimal.Number
	times int64
}

// maxRepeat bounds a count in a partial result, so that the counts that fit in memory fit an int64.
const maxRepeat = math.MaxUint32

// largeSample is the count above which a sample that is merged into leaves the heap.
const largeSample = 1 << 18

func (s *sample) reset() {
	if s.disk != nil {
		s.disk.file.Close()
		s.disk.last.reset()
	}
	if s.free != nil {
		s.free()
		s.smalls = nil
	}
	*s = sample{smalls: emptied(s.smalls), repeats: emptied(s.repeats), limit: s.limit, arithmetic: s.arithmetic}
}

func (s *sample) addSmall(value decimal.Small) {
	s.smalls = append(s.smalls, value)
	s.count++
	s.sorted = false
}

func (s *sample) addRepeat(value *decimal.Number, times int64) {
	s.repeats = extended(s.repeats, 1) // which finds the memory of an earlier group's number
	last := &s.repeats[len(s.repeats)-1]
	last.value.Set(value)
	last.times = times
	s.count += times
	s.extra += int64(value.Size())
	s.sorted = false
}

func (s *sample) addLiteral(literal *decimal.Literal, times int64) {
	small, fits := literal.Small()
	if !fits || times > 16 { // fewer are smaller one by one
		s.addRepeat(s.SetLiteral(&s.x, literal), times)
		return
	}
	for range times {
		s.addSmall(small)
	}
}

func (s *sample) add(value []byte) { s.addRepeat(s.parse(value), 1) }

// makeRoom moves a large sample out of the heap.
func (s *sample) makeRoom() {
	if s.free == nil && len(s.smalls) > largeSample {
		// In address space of its own it is never copied again, which would more than double its memory.
		if room, free, err := mem.Reserve[decimal.Small](int(s.limit)); err == nil {
			s.smalls, s.free = append(room, s.smalls...), free
		}
	}
}

func (s *sample) merge(later part) {
	other := later.(*sample)
	s.makeRoom()
	s.smalls = append(s.smalls, other.smalls...)
	s.count += int64(len(other.smalls))
	s.sorted = false
	for i := range other.repeats {
		s.addRepeat(&other.repeats[i].value, other.repeats[i].times)
	}
}

func (s *sample) cost(partial bool) int64 {
	if partial {
		return 56*int64(len(s.smalls)) + 6*s.extra
	}
	return 10*int64(len(s.smalls)) + 3*s.extra
}

func (s *sample) spill(opts spill.Options, _ int64) error {
	disk := s.disk
	if disk == nil {
		disk = &diskSample{file: spill.New(opts), widest: 24, last: &sample{arithmetic: new(arithmetic)}}
	}
	s.disk = nil // or reset would close it
	err := disk.take(s)
	s.reset()
	s.disk = disk
	return err
}

func (s *sample) sort() {
	if s.sorted {
		return
	}
	s.sorted = true
	if alignScales(s.smalls) {
		slices.Sort(s.smalls)
	} else {
		slices.SortFunc(s.smalls, decimal.Small.Cmp)
	}
	if len(s.repeats) > 1 {
		sort.Slice(s.repeats, func(i, j int) bool { return s.Cmp(&s.repeats[i].value, &s.repeats[j].value) < 0 })
	}
}

// alignScales tries to give all values one scale, at which they sort as plain integers.
func alignScales(values []decimal.Small) bool {
	var differences decimal.Small
	for _, value := range values {
		differences |= value ^ values[0]
	}
	if differences.Scale() == 0 {
		return true
	}
	scale := 0
	for _, value := range values {
		scale = max(scale, value.Scale())
	}
	for i, value := range values {
		aligned, fits := value.Rescale(scale)
		if !fits {
			return false
		}
		values[i] = aligned
	}
	return true
}

// ascending yields each different number, and how often it occurs. It uses s.x.
func (s *sample) ascending(yield func(*decimal.Number, int64) bool) {
	s.sort()
	smalls, repeats := s.smalls, s.repeats
	for len(smalls)+len(repeats) > 0 {
		value, times := &s.x, int64(0)
		if len(smalls) > 0 {
			value.SetSmall(smalls[0])
		}
		if len(smalls) == 0 || len(repeats) > 0 && s.Cmp(&repeats[0].value, value) < 0 {
			value = &repeats[0].value
		} else {
			for first := smalls[0]; len(smalls) > 0 && smalls[0].Cmp(first) == 0; smalls = smalls[1:] {
				times++
			}
		}
		for ; len(repeats) > 0 && s.Cmp(&repeats[0].value, value) == 0; repeats = repeats[1:] {
			times += repeats[0].times
		}
		if !yield(value, times) {
			return
		}
	}
}

// at sets z to the number in memory that has rank numbers before it.
func (s *sample) at(z *decimal.Number, rank int64) {
	if len(s.repeats) == 0 {
		z.SetSmall(s.smallAt(rank))
		return
	}
	for value, times := range s.ascending {
		rank -= times
		if rank < 0 {
			z.Set(value)
			return
		}
	}
}

// next is at for the rank after the one that at was last asked for.
func (s *sample) next(z *decimal.Number, rank int64) {
	if len(s.repeats) > 0 {
		s.at(z, rank)
		return
	}
	z.SetSmall(s.smallAfter(rank - 1))
}

// smallAt is at for a sample of only Smalls.
func (s *sample) smallAt(rank int64) decimal.Small {
	if !s.sorted {
		selectRank(s.smalls, int(rank), alignScales(s.smalls))
	}
	return s.smalls[rank]
}

// smallAfter returns the number after the one that smallAt was last asked for.
func (s *sample) smallAfter(rank int64) decimal.Small {
	if s.sorted {
		return s.smalls[rank+1]
	}
	next := s.smalls[rank+1]
	for _, value := range s.smalls[rank+1:] {
		if value.Alike(next) {
			next = min(next, value)
		} else {
			next = next.Min(value)
		}
	}
	return next
}

// smallQuantile is quantile where all is Smalls, which is several times as quick for a few numbers.
func (s *sample) smallQuantile(share decimal.Small) (_ decimal.Small, fits bool) {
	at, fits := placeOf(s.count, share)
	if !fits || len(s.smalls) == 0 || len(s.repeats) > 0 || s.disk != nil {
		return 0, false
	}
	below := s.smallAt(at.rank)
	if !at.between {
		return below, true
	}
	return at.interpolate(below, s.smallAfter(at.rank))
}

// A smallPlace is where a quantile lies among sorted numbers.
type smallPlace struct {
	rank     int64
	between  bool // it lies past that, by a fraction of the way to the next
	fraction decimal.Small
}

func placeOf(count int64, share decimal.Small) (_ smallPlace, fits bool) {
	if share == decimal.None {
		return smallPlace{}, false
	}
	place, fits := decimal.Whole(count - 1).Times(share)
	fraction, divides := place.Rem(decimal.One)
	whole, _ := place.Sub(fraction)
	rank, isWhole := whole.Int()
	return smallPlace{rank, fraction.Cmp(0) != 0, fraction}, fits && divides && isWhole
}

func (p smallPlace) interpolate(below, above decimal.Small) (_ decimal.Small, fits bool) {
	gap, subtracts := above.Sub(below)
	step, multiplies := gap.Times(p.fraction)
	value, adds := below.Add(step)
	return value, subtracts && multiplies && adds
}

// take takes the numbers of a row into a sample, or if leaving out of it, and keeps it sorted. It fails unless all are Smalls.
func (s *sample) take(row *sample, leaving bool) bool {
	if len(s.repeats)+len(row.repeats) > 0 {
		return false
	}
	s.sort()
	for _, value := range row.smalls {
		if leaving {
			s.smalls = deleteSorted(s.smalls, value)
		} else {
			s.smalls = insertSorted(s.smalls, value)
		}
	}
	s.count = int64(len(s.smalls))
	return true
}

// quantile returns the number at (count - 1) × share, interpolated between its neighbours: type 7 of
// Hyndman and Fan, and the default of R and numpy. It is nil for no numbers.
func (a *arithmetic) quantile(numbers ranked, share *decimal.Number) (*decimal.Number, error) {
	count := numbers.total()
	if count == 0 {
		return nil, nil
	}
	place := a.Mul(&a.z, a.z.SetScaled(count-1, 0), share)
	rank := a.Floor(place)
	fraction := a.Sub(place, place, a.x.SetScaled(rank, 0))
	below, above := &a.y, &a.x
	if err := numbers.neighbours(below, above, rank, fraction.Sign() > 0); err != nil || fraction.Sign() == 0 {
		return below, err
	}
	gap := a.Sub(above, above, below)
	return a.Add(below, below, a.Mul(gap, gap, fraction)), nil
}

// total takes it that if some numbers are on disk, all are.
func (s *sample) total() int64 {
	if s.disk != nil {
		return s.disk.count
	}
	return s.count
}

func (s *sample) neighbours(below, above *decimal.Number, rank int64, both bool) error {
	if s.disk == nil {
		s.at(below, rank)
		if both {
			s.next(above, rank+1)
		}
		return nil
	}
	if err := s.disk.at(below, rank, s.limit/4); err != nil || !both {
		return err
	}
	return s.disk.at(above, rank+1, s.limit/4)
}

func (s *sample) encode(dst []byte) []byte {
	start := len(dst)
	for value, times := range s.ascending {
		dst = s.appendRepeat(dst, start, value, times)
	}
	return dst
}

// appendRepeat adds a number and its count to the list that begins at dst[start].
func (s *sample) appendRepeat(dst []byte, start int, value *decimal.Number, times int64) []byte {
	for ; times > 0; times -= maxRepeat {
		if len(dst) > start {
			dst = append(dst, ',')
		}
		dst = s.Append(dst, value, decimal.Plain)
		if times > 1 {
			dst = strconv.AppendInt(append(dst, '*'), min(times, maxRepeat), 10)
		}
	}
	return dst
}

func (s *sample) decode(text []byte) ([]byte, bool) { return decodeRepeats(text, s.addLiteral) }

// decodeRepeats reads what appendRepeat wrote, and returns what follows it.
func decodeRepeats(text []byte, use func(literal *decimal.Literal, times int64)) ([]byte, bool) {
	var literal decimal.Literal
	return decodeList(text, func(text []byte) (rest []byte, ok bool) {
		literal, rest, ok = cutNumber(text)
		times := 1
		if ok && len(rest) > 0 && rest[0] == '*' {
			times, rest, ok = cutCount(rest[1:], maxRepeat)
		}
		if ok {
			use(&literal, int64(times))
		}
		return rest, ok
	})
}
