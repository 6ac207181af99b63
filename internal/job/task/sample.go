package task

// A sample decides only how even the parts are, never what they hold. So a map task runs its plan on a few pieces of
// its split, and keeps some of the keys that come out. Each key stands for a number of rows, its weight. The engine
// sorts the keys, and one reducer prints those at which the weights add up to equal shares.
//
// Rows that reducers print cannot be sampled ahead. They are stored with their keys, which the sample then reads,
// and by which the map tasks of the next step route them.

import (
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/millrace/millrace/internal/engine/route"
	"github.com/millrace/millrace/internal/io/input"
)

const (
	sampledPieces = 32   // of each split
	keysPerRange  = 1000 // a range's size is then right to about 4%
	leastKeys     = 16   // of each task
	rangedKeyLen  = 256  // keys that agree for longer share a reducer
	totalKey      = "*"  // sorts before the keys, which are in hexadecimal after a k
)

func ranged(key []byte) []byte { return key[:min(len(key), rangedKeyLen)] }

// newSample returns the task's share of the step's sample. One reducer gets them all, so their sum must not grow with the tasks.
func (t *task) newSample() *route.Sample {
	tasks, _ := strconv.Atoi(os.Getenv("mapreduce_job_maps")) // every engine sets it
	return route.NewPartialSample(leastKeys + keysPerRange*t.Ranges/max(tasks, 1))
}

// printSample sends a sample to the reducer. Each row that was seen stands for stride.
func (t *task) printSample(sample *route.Sample, stride int) error {
	keys, seen := sample.Keys()
	start, rows := keyStart(0, 1, leftRows), float64(seen)*float64(stride)
	_, err := fmt.Fprintf(t.stdout, "%s%s\t%g\n", start, totalKey, rows)
	for _, key := range keys {
		_, err = fmt.Fprintf(t.stdout, "%sk%x\t%g\n", start, key, rows/float64(len(keys))) // the writer keeps its error
	}
	return err
}

// sample returns some pieces of a split's rows, if those are lines, and what takes the sample of what the plan makes of them.
func (t *task) sample(s *split, rows io.Reader, isLines bool) (io.Reader, func(io.Reader) error) {
	stride := 1
	if isLines {
		stride = max(1, int(s.length)/(sampledPieces*blockSize))
		rows = everyNth(rows, framerOf(t.Source.Rows), stride)
	}
	return rows, func(printed io.Reader) error {
		keyed, err := t.openKeyed(t.Map.Sink, printed, false)
		if err != nil {
			return err
		}
		defer keyed.Close()
		sample := t.newSample()
		if err := keyed.each(func(r *keyedRow) error { sample.Add(ranged(r.key)); return nil }); err != nil {
			return err
		}
		return t.printSample(sample, stride)
	}
}

func everyNth(rows io.Reader, framer input.Framer, n int) io.Reader {
	pieces, picked := io.Pipe()
	go func() {
		seen := 0
		picked.CloseWithError(EachPiece(rows, framer, func(piece []byte) (err error) {
			if seen%n == 0 {
				_, err = picked.Write(piece)
			}
			seen++
			return err
		}))
	}()
	return pieces
}

// pickBounds prints the first key of each range but the first.
func (t *task) pickBounds() error {
	var total, passed float64
	next := 1
	return eachLine(t.stdin, func(line []byte) error {
		key, text, _ := strings.Cut(string(line[min(len(line), sectionAt+1):]), "\t")
		weight, err := strconv.ParseFloat(text, 64)
		if key == totalKey {
			total += weight
			return err
		}
		for ; next < t.Ranges && passed >= total*float64(next)/float64(t.Ranges); next++ {
			_, _ = fmt.Fprintln(t.stdout, key) // the writer keeps its error
		}
		passed += weight
		return err
	})
}

// readBounds returns the ranges that pickBounds has chosen. A key that fills several has one.
func (t *task) readBounds() (*route.Ranges, error) {
	text, err := os.ReadFile(filepath.Join(t.shipped, t.Bounds))
	if err != nil {
		return nil, err
	}
	var cuts []string
	for line := range strings.FieldsSeq(string(text)) {
		cut, err := hex.DecodeString(line[1:])
		if err != nil {
			return nil, err
		}
		cuts = append(cuts, string(cut))
	}
	return route.NewRanges(slices.Compact(cuts))
}

// storeUnranged writes rows with their keys, in blocks that each hold whole rows.
func (t *task) storeUnranged(s *sender, rows *keyedRows) error {
	var records []byte
	err := rows.each(func(r *keyedRow) (err error) {
		if records = appendRecord(records, ranged(r.key), r.line); len(records) >= blockSize {
			err, records = s.send(0, unranged, records), records[:0]
		}
		return err
	})
	if err != nil || len(records) == 0 {
		return err
	}
	return s.send(0, unranged, records)
}

// ranger returns what a map task does with each such block, given its key, and what it does after the last.
func (t *task) ranger() (visit func(key []byte, records io.Reader) error, finish func() error, err error) {
	if t.Purpose == Sampling {
		sample := t.newSample()
		visit = func(_ []byte, records io.Reader) error {
			return eachRecord(records, func(key, _ []byte) error { sample.Add(key); return nil })
		}
		return visit, func() error { return t.printSample(sample, 1) }, nil
	}
	bounds, err := t.readBounds()
	var s *sender
	visit = func(key []byte, records io.Reader) error {
		if s == nil { // a split lies in one reducer's part, so its place is that of its first block
			var at place
			if _, err := fmt.Sscanf(string(key[sectionAt+1:]), "%06x%012x%08x", &at.File, new(int64), &at.Start); err != nil {
				return errDamaged
			}
			s = t.newSender(Sink{Buckets: t.Ranges}, at)
		}
		return eachRecord(records, func(key, row []byte) error { return s.add(bounds.Bucket(key), row) })
	}
	finish = func() error {
		if s == nil {
			return nil
		}
		return s.flush()
	}
	return visit, finish, err
}
