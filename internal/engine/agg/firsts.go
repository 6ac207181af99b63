package agg

import (
	"encoding/binary"

	"github.com/millrace/millrace/internal/engine/extsort"
)

// firstSights gives a running count of different values that do not fit in memory. The rest of the group's rows
// wait, while a sorter finds the first row that has each value. A second one puts those rows in order again.
type firstSights struct {
	scratch *group
	counted map[int]*texts // the parts of the running group that count different values, and own the sorters
	rows    uint64         // how many are waiting
}

func newFirstSights(g *group) (*firstSights, error) {
	p := g.plan
	f := &firstSights{scratch: p.newGroup(), counted: map[int]*texts{}}
	for i, part := range g.parts {
		if t, ok := part.(*texts); ok {
			f.counted[i], t.spilled, t.muted = t, int64(t.count), true
			if err := t.spill(p.Spill, p.sorterMemory()); err != nil {
				return nil, err
			}
		}
	}
	return f, nil
}

// note takes the state of the next row that waits.
func (f *firstSights) note(state rowState) error {
	defer f.scratch.reset(nil)
	f.scratch.addRow(state)
	var row [8]byte
	binary.BigEndian.PutUint64(row[:], f.rows)
	f.rows++
	for i, t := range f.counted {
		for _, value := range f.scratch.parts[i].(*texts).all {
			if err := t.sorter.Add(t.sorter.ShortKey(value), row[:]); err != nil {
				return err
			}
		}
	}
	return nil
}

// replay calls next for each row that has waited, once the counts of the running group include that row.
func (f *firstSights) replay(next func() error) error {
	p := f.scratch.plan
	sights := extsort.New(extsort.Options{Memory: p.sorterMemory(), Workers: 1, Spill: p.Spill})
	defer sights.Close()
	for i, t := range f.counted {
		part := binary.AppendUvarint(nil, uint64(i))
		err := t.sorter.Each(func(_, row []byte) error {
			if len(row) == 0 { // the value is from before the wait
				return nil
			}
			return sights.Add(row, part)
		})
		if err != nil {
			return err
		}
	}
	var done uint64
	replayUpTo := func(row uint64) (err error) {
		for ; done < row && err == nil; done++ {
			err = next()
		}
		return err
	}
	err := sights.Each(func(row, part []byte) error {
		err := replayUpTo(binary.BigEndian.Uint64(row))
		i, _ := binary.Uvarint(part)
		f.counted[int(i)].spilled++
		return err
	})
	if err != nil {
		return err
	}
	return replayUpTo(f.rows)
}
