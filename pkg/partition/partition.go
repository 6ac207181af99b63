// Package partition decides which of n buckets a record belongs to.
//
// It holds the rules of the partition command and the hashes of Hadoop's partitioners, so a Go program can
// tell where Millrace or Hadoop will send a key. A rule of your own only has to implement [Rule]; written
// behind a [Tag], its records reach their buckets on a stock Hadoop cluster too.
package partition

import (
	"errors"
	"fmt"
	"maps"
)

// MaxBuckets is the largest number of buckets that Millrace works with.
const MaxBuckets = 100_000

// A Rule sends records to buckets. It must be safe for concurrent use.
type Rule interface {
	// Bucket returns the bucket, from 0 to n-1, of the record whose whole text, less the line end, is line.
	// It must not change key or line, nor keep them after it returns.
	Bucket(key, line []byte, n int) (int, error)
}

// Assign asks rule for a record's bucket as Hadoop asks a partitioner: not at all when n is 1, and a result
// outside 0 to n-1 is an error.
func Assign(rule Rule, key, line []byte, n int) (int, error) {
	if n == 1 {
		return 0, nil
	}
	bucket, err := rule.Bucket(key, line, n)
	if err != nil {
		return 0, err
	}
	if bucket < 0 || bucket >= n {
		return 0, fmt.Errorf("bucket %d is outside 0 to %d", bucket, n-1)
	}
	return bucket, nil
}

// Match returns the rule that sends each of keys to the bucket of its place in the list, and every other key
// to one last bucket. It needs len(keys)+1 buckets. No key may be listed twice.
func Match(keys ...string) (Rule, error) {
	buckets := make(map[string]int, len(keys))
	for i, key := range keys {
		if _, listed := buckets[key]; listed {
			return nil, fmt.Errorf("key %q is listed twice", key)
		}
		buckets[key] = i
	}
	return tableRule{buckets, len(keys)}, nil
}

// ErrUnlisted is the error for a key that a [Table] with no bucket for others lacks.
var ErrUnlisted = errors.New("not in the table")

// Table returns the rule that looks keys up in a copy of buckets. Other keys go to the bucket others or, if
// that is negative, fail with [ErrUnlisted].
func Table(buckets map[string]int, others int) Rule {
	return tableRule{maps.Clone(buckets), others}
}

type tableRule struct {
	buckets map[string]int
	others  int
}

func (t tableRule) Bucket(key, _ []byte, _ int) (int, error) {
	if bucket, listed := t.buckets[string(key)]; listed {
		return bucket, nil
	}
	if t.others < 0 {
		return 0, ErrUnlisted
	}
	return t.others, nil
}
