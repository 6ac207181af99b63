package rule

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/millrace/millrace/internal/io/input"
	"github.com/millrace/millrace/internal/key"
	"github.com/millrace/millrace/internal/problem"
	"github.com/millrace/millrace/internal/row"
	"github.com/millrace/millrace/internal/scan"
	"github.com/millrace/millrace/pkg/partition"
)

// A Chooser applies a rule for one goroutine, and allocates nothing once its buffers have grown.
// It goes over a batch in stages, each a tight loop: all the keys, and then all the buckets.
type Chooser struct {
	*Rule
	Fields []row.Column // of the batch that was seen last: a column for each -k
	Keys   *row.Column  // and the same joined

	cutter  *key.Cutter
	joined  row.Column
	encoded []byte
	hashes  []int32
	buckets []uint32
	scope   *scope // for --expr
}

// NewChooser returns a chooser for one goroutine.
func (r *Rule) NewChooser() *Chooser { return &Chooser{Rule: r, cutter: key.NewCutter(r.keys)} }

// Choose returns the bucket of each row. The next call overwrites them.
func (c *Chooser) Choose(b *row.Batch) ([]uint32, error) {
	bad, err := c.choose(b)
	if err != nil {
		return nil, b.Fault(bad, err)
	}
	return c.buckets, nil
}

// choose fills in the buckets, up to a row that has none.
func (c *Chooser) choose(b *row.Batch) (bad int, err error) {
	c.cut(b)
	c.buckets = slices.Grow(c.buckets[:0], b.Len())[:b.Len()]
	switch {
	case c.Buckets == 1: // as in Hadoop, no rule is consulted
		clear(c.buckets)
	case c.opts.kind == byHash && c.Hash == partition.Text:
		c.hashKeys()
	case c.opts.kind == byExpr:
		bad, err = c.evaluate(b)
	default:
		bad, err = c.askRule(b)
	}
	if err == nil {
		return 0, nil
	}
	err = fmt.Errorf("key %s: %w", problem.Quote(c.Keys.At(bad)), err)
	if errors.Is(err, partition.ErrUnlisted) {
		err = problem.Hint(err, "--default B sends such keys to bucket B")
	}
	return bad, err
}

func (c *Chooser) cut(b *row.Batch) {
	c.Fields = c.cutter.Cut(b)
	c.Keys = &c.Fields[0]
	if len(c.Fields) == 1 {
		return
	}
	text, spans := c.joined.Data[:0], c.joined.Spans[:0]
	for r := range b.Len() {
		start := len(text)
		for i := range c.Fields {
			if i > 0 && c.Hash != partition.KeyField {
				text = append(text, c.opts.sep...)
			}
			text = append(text, c.Fields[i].At(r)...)
		}
		spans = append(spans, row.Span{Start: start, End: len(text)})
	}
	c.joined = row.Column{Data: slices.Grow(text, input.Slack), Spans: spans}
	c.Keys = &c.joined
}

// hashKeys is askRule for the default hash, which has a vector kernel.
func (c *Chooser) hashKeys() {
	c.hashes = scan.TextHashes(c.hashes, c.Keys.Data, c.Keys.Spans)
	buckets, n := c.buckets[:len(c.hashes)], uint64(c.Buckets)
	if n&(n-1) == 0 {
		for i, hash := range c.hashes {
			buckets[i] = uint32(hash) & uint32(n-1)
		}
		return
	}
	// Two multiplications give the remainder (Lemire's fastmod), in a fraction of a division's time.
	inverse := math.MaxUint64/n + 1
	for i, hash := range c.hashes {
		remainder, _ := bits.Mul64(inverse*uint64(hash&math.MaxInt32), n)
		buckets[i] = uint32(remainder)
	}
}

func (c *Chooser) askRule(b *row.Batch) (bad int, err error) {
	for r := range c.buckets {
		bucket, err := partition.Assign(c.rule, c.ruleKey(r), b.Text(b.Row(r)), c.Buckets)
		if err != nil {
			return r, err
		}
		c.buckets[r] = uint32(bucket)
	}
	return 0, nil
}

// ruleKey returns the key of a row in the form that the rule takes. The next call overwrites it.
func (c *Chooser) ruleKey(r int) []byte {
	if !c.ordered {
		return c.Keys.At(r)
	}
	c.encoded = c.cutter.Append(c.encoded[:0], r)
	return c.encoded
}

// WarnOfSeparator speaks up if the first rows of a file lack the separator, and the rule plainly misses their keys
// for it. It adds to the warnings of package row, which knows no rule and takes no space for a separator.
func (c *Chooser) WarnOfSeparator(t *row.Table, block *input.Block, b *row.Batch, buckets []uint32) {
	if c.opts.kind == byExpr || t.Named() || t.Syntax == row.CSV || block.Oversized() || bytes.Contains(block.Data, []byte(t.Sep)) {
		return
	}
	first := b.Text(b.Row(0))
	option := t.LikelySeparator(first)
	var missed bool
	if least, _ := key.Needs(c.keys); least > 1 {
		missed = option == "" && bytes.Count(first, []byte(" ")) >= least-1
	} else if end := bytes.IndexAny(first, "\t;,| "); end >= 0 && c.opts.kind == byMatch {
		listed := splitList(c.opts.text)
		missed = int(slices.Min(buckets)) == len(listed) && slices.Contains(listed, string(first[:end]))
	}
	if option == "" {
		option = "-t ' '"
	}
	if missed {
		t.Input.Meter.Warnf("%s has no %q between its fields, so the rule misses the key; try %s", block.File, t.Sep, option)
	}
}
