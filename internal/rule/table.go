package rule

import (
	"bytes"
	"fmt"
	"strconv"

	"github.com/millrace/millrace/internal/problem"
	"github.com/millrace/millrace/internal/record"
	"github.com/millrace/millrace/pkg/partition"
)

// readTable returns the rule for a file of key<TAB>bucket lines, and how many buckets it needs.
func readTable(path string, others int, input record.Options) (rule partition.Rule, needed int, err error) {
	source, err := record.Open([]string{path}, record.Options{Raw: input.Raw})
	if err != nil {
		return nil, 0, fmt.Errorf("--table %w", err)
	}
	t := table{}
	if err := record.Each(source, 1, func() func(*record.Block, *struct{}) error { return t.addBlock }, nil); err != nil {
		return nil, 0, err
	}
	highest := max(others, 0)
	for _, bucket := range t {
		highest = max(highest, bucket)
	}
	return partition.Table(t, others), highest + 1, nil
}

type table map[string]int

func (t table) addBlock(block *record.Block, _ *struct{}) error {
	offset := 0
	for line := range bytes.Lines(block.Data) {
		if err := t.add(line[:len(line)-1]); err != nil {
			return record.At(offset, err)
		}
		offset += len(line)
	}
	return nil
}

func (t table) add(line []byte) error {
	if len(bytes.TrimSpace(line)) == 0 {
		return nil
	}
	tab := bytes.LastIndexByte(line, '\t')
	if tab < 0 {
		return fmt.Errorf("%s has no TAB, but a table's lines are key<TAB>bucket", problem.Quote(line))
	}
	key, text := line[:tab], bytes.TrimSpace(line[tab+1:])
	bucket, err := strconv.Atoi(string(text))
	if err != nil || bucket < 0 || bucket >= partition.MaxBuckets {
		return fmt.Errorf("the bucket of %s is %s, not a number from 0 to %d", problem.Quote(key), problem.Quote(text), partition.MaxBuckets-1)
	}
	if earlier, listed := t[string(key)]; listed && earlier != bucket {
		return fmt.Errorf("%s is listed with bucket %d, and now with %d", problem.Quote(key), earlier, bucket)
	}
	t[string(key)] = bucket
	return nil
}
