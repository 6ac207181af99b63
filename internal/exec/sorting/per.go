package sorting

import (
	"encoding/binary"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/engine/topn"
	"github.com/millrace/millrace/internal/format/row"
	"github.com/millrace/millrace/internal/key"
)

// topPer writes the first rows of each group, in the order of the groups and then of the keys.
func topPer(opts options) error {
	p, err := open(opts)
	if err != nil {
		return err
	}
	defer p.table.Close()
	ranking := topn.New(opts.engine, p.encodeGroup)
	defer ranking.Close()
	return p.write(func() error {
		if opts.node.Random {
			return p.sample(ranking)
		}
		return row.Each(p.table, ranking.Workers(), func(reader *row.Reader) func(*struct{}) error {
			reader.Chunk = 4 * row.DefaultChunk // few rows of a batch are kept, and their cache misses should overlap
			k, worker := p.newKeyer(reader), ranking.NewWorker()
			return func(*struct{}) error {
				return k.each(func(b *row.Batch) error { return k.offer(worker, b) })
			}
		}, nil)
	}, ranking.WriteValues)
}

// encodeGroup encodes what groupsOf has not. A group of one column is looked up as it is written, which is quicker.
func (p *binding) encodeGroup(dst, group []byte) []byte {
	if len(p.per) > 1 {
		return append(dst, group...)
	}
	return p.per[0].Append(dst, group, false)
}

// groupsOf returns the group of each row. See key.Cutter.Read for bad rows.
func (k *keyer) groupsOf(b *row.Batch) (*batch.Column, error) {
	if len(k.per) == 1 {
		if groups := &k.groups.Cut(b)[0]; !key.CanFail(k.per) || areShortWholes(groups) {
			return groups, nil
		}
	}
	groups, err := k.groups.Read(k.reader, b, true)
	if len(k.per) == 1 {
		groups = &k.groups.Texts()[0]
	}
	return groups, err
}

// areShortWholes reports whether each text is up to 8 digits, and so is a good key without a closer look.
func areShortWholes(texts *batch.Column) bool {
	const everyByte = 0x0101010101010101
	data, longest, others := texts.Data[:cap(texts.Data)], 0, uint64(0)
	for _, span := range texts.Spans {
		size := span.End - span.Start
		digits := (binary.LittleEndian.Uint64(data[span.Start:span.Start+8]) ^ '0'*everyByte) << (-8 * size & 63)
		longest, others = longest|(size-1), others|digits|(digits+(0x80-10)*everyByte)
	}
	return uint(longest) < 8 && others&(0x80*everyByte) == 0
}

func (k *keyer) offer(worker *topn.Worker, b *row.Batch) (err error) {
	block := k.reader.Block
	rows := topn.Rows{
		Place: func(r int) uint64 { return uint64(block.Number)<<32 | uint64(b.Origin(r)) },
		Value: func(r int) ([]byte, error) { return k.value(b, r) },
		Huge:  block.Oversized(),
	}
	if k.selection != nil && k.table.SkipBad { // which rows cannot be printed must not depend on those that the heaps ask for
		if _, err := k.values(b); err != nil {
			return err
		}
	}
	for grouped := -1; grouped != b.Len(); { // a row that is skipped for its keys must leave the groups too
		if rows.Groups, err = k.groupsOf(b); err != nil {
			return err
		}
		grouped = b.Len()
		if rows.Keys, err = k.keysOf(b, true); err != nil {
			return err
		}
	}
	return worker.Offer(&rows)
}
