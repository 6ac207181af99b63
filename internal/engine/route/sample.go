package route

// Every key draws a ticket, a hash of its place in the input, and the sample is the keys whose ticket is under a
// threshold that falls whenever the sample outgrows its limits. So every key is as likely as any other, whatever
// the order of the input, and the sample depends on neither blocks nor workers.

import (
	"math"
	"slices"
	"strings"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/engine/extsort"
	"github.com/millrace/millrace/internal/scan"
	"github.com/millrace/millrace/internal/sys/mem"
)

// SampledBytes is how much of a key a Sample looks at. A prefix is as good a cut as the whole.
const SampledBytes = 16 << 10

const (
	sampleMemory  = 16 << 20
	keysPerBucket = 20_000 // a bucket's size is then right to about 1%
	sampleEntry   = 32     // the memory that a key takes besides its bytes
)

// A Sample learns ranges of keys, in fixed memory.
type Sample struct {
	keys            batch.Builder
	tickets         []uint64
	seen, threshold uint64
	most, buckets   int
}

// NewSample returns an empty sample, for so many buckets.
func NewSample(buckets int) *Sample {
	return &Sample{threshold: math.MaxUint64, most: keysPerBucket * buckets, buckets: buckets}
}

// NewPartialSample returns one of at most so many keys, which are to join those of others.
func NewPartialSample(most int) *Sample { return &Sample{threshold: math.MaxUint64, most: most} }

// Add shows the sample the next key.
func (s *Sample) Add(key []byte) {
	s.seen++
	if ticket := splitMix(s.seen); ticket <= s.threshold {
		s.add(ticket, key[:min(len(key), SampledBytes)])
	}
}

// splitMix is the nth output of the SplitMix64 generator.
func splitMix(n uint64) uint64 {
	n *= 0x9e3779b97f4a7c15
	n = (n ^ n>>30) * 0xbf58476d1ce4e5b9
	n = (n ^ n>>27) * 0x94d049bb133111eb
	return n ^ n>>31
}

func (s *Sample) add(ticket uint64, key []byte) {
	s.keys.Spans, s.tickets = mem.Stretch(s.keys.Spans, 1), append(mem.Stretch(s.tickets, 1), ticket)
	s.keys.Add(scan.AppendShort(mem.Stretch(s.keys.Data, len(key)), key))
	for len(s.tickets) > s.most || sampleEntry*len(s.tickets)+len(s.keys.Data) > sampleMemory {
		s.threshold -= s.threshold / 4
		all, tickets := s.keys, s.tickets
		s.keys.Reset()
		s.tickets = tickets[:0]
		for i, ticket := range tickets {
			if ticket <= s.threshold {
				s.keys.Add(append(s.keys.Data, all.At(i)...))
				s.tickets = append(s.tickets, ticket)
			}
		}
	}
}

// Keys returns the sample in order, and how many keys it was drawn from.
func (s *Sample) Keys() (keys []string, seen uint64) {
	all := s.keys.Done()
	keys, text := make([]string, len(all.Spans)), string(all.Data)
	for i, at := range new(extsort.Permutation).Of(nil, all.Data, all.Spans) {
		keys[i] = text[all.Spans[at].Start:all.Spans[at].End]
	}
	return keys, s.seen
}

// Cuts returns the cuts between buckets that are about equally full. There are fewer if the keys are few.
func (s *Sample) Cuts() []string {
	keys, _ := s.Keys()
	return evenCuts(keys, s.buckets)
}

// evenCuts returns up to n-1 cuts for sorted keys. Each bucket takes its share of the keys that are left, so that
// a hot key, which cannot be split, does not starve the buckets after it.
func evenCuts(keys []string, n int) (cuts []string) {
	for ; n > 1 && len(keys) > 0; n-- {
		share := len(keys) / n
		before, _ := slices.BinarySearch(keys, keys[share])
		after, _ := slices.BinarySearch(keys, keys[share]+"\x00")
		size := before
		if before == 0 || after-share < share-before && after < len(keys) {
			size = after
		}
		if keys = keys[size:]; len(keys) > 0 {
			cuts = append(cuts, strings.Clone(keys[0])) // which lets go of the others
		}
	}
	return cuts
}
