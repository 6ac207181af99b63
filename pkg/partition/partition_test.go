package partition

import (
	"errors"
	"testing"
)

// The wanted values are those of Hadoop 3.4.2.
func TestHashes(t *testing.T) {
	for _, c := range []struct {
		key  string
		want [3]int32 // by Hash
	}{
		{"", [3]int32{1, 0, 0}},
		{"a", [3]int32{128, 97, 97}},
		{"hello", [3]int32{127791473, 99162322, 99162322}},
		{"é", [3]int32{-1017, -1978, 233}},
		{"\U0001F600", [3]int32{350296, -573225, 1772899}},
	} {
		for hash, want := range c.want {
			if got := Hash(hash).Sum([]byte(c.key)); got != want {
				t.Errorf("hash %d of %q = %d, want %d", hash, c.key, got, want)
			}
		}
	}
}

func TestSignBitIsMaskedNotNegated(t *testing.T) {
	if got, _ := Text.Bucket([]byte("é"), nil, 10); got != 1 {
		t.Errorf("bucket = %d, want 1", got)
	}
}

func TestBrokenUTF8IsReplacedAsInJava(t *testing.T) {
	for broken, mended := range map[string]string{
		"\xff":           "\uFFFD",
		"\xe2\x82":       "\uFFFD",
		"\xe2\x82a":      "\uFFFDa",
		"\xf0\x9f\x98":   "\uFFFD",
		"\xed\xa0\x80":   "\uFFFD",
		"\xed\xa0é":      "\uFFFDé",
		"\xc0\x80":       "\uFFFD\uFFFD",
		"\xe0\x80\x80":   "\uFFFD\uFFFD\uFFFD",
		"a\xc3\xc3\xa9b": "a\uFFFDéb",
	} {
		for _, hash := range []Hash{KeyField, String} {
			if hash.Sum([]byte(broken)) != hash.Sum([]byte(mended)) {
				t.Errorf("hash %d does not read %q as %q", hash, broken, mended)
			}
		}
	}
}

func TestRules(t *testing.T) {
	ranges, _ := Range("i", "q")
	match, _ := Match("student", "")
	for _, c := range []struct {
		rule Rule
		want map[string]int
	}{
		{ranges, map[string]int{"": 0, "hz": 0, "i": 1, "p": 1, "q": 2, "é": 2}},
		{match, map[string]int{"student": 0, "": 1, "students": 2}},
		{Table(map[string]int{"x": 2}, 1), map[string]int{"x": 2, "y": 1}},
	} {
		for text, want := range c.want {
			key := []byte(text)
			if got, err := Assign(c.rule, key, key, 3); got != want || err != nil {
				t.Errorf("%T: bucket of %q = %d, %v; want %d", c.rule, key, got, err, want)
			}
			if allocs := testing.AllocsPerRun(10, func() { _, _ = c.rule.Bucket(key, key, 3) }); allocs > 0 {
				t.Errorf("%T allocates for %q", c.rule, key)
			}
		}
	}
}

func TestBadRules(t *testing.T) {
	if _, err := Range("b", "b"); err == nil {
		t.Error("Range took equal cuts")
	}
	if _, err := Match("a", "b", "a"); err == nil {
		t.Error("Match took a key twice")
	}
	table := Table(map[string]int{"x": 2}, -1)
	if _, err := Assign(table, []byte("y"), nil, 3); !errors.Is(err, ErrUnlisted) {
		t.Errorf("unlisted key: %v", err)
	}
	if _, err := Assign(table, []byte("x"), nil, 2); err == nil {
		t.Error("bucket 2 of 2 was accepted")
	}
	if _, err := Assign(table, []byte("y"), nil, 1); err != nil {
		t.Errorf("the rule was consulted for one bucket: %v", err)
	}
}

func TestTagsReachTheirBuckets(t *testing.T) {
	for _, n := range []int{1, 2, 31, 961, 29791, MaxBuckets} {
		for bucket := range n {
			tag := Tag(bucket, n)
			if got, _ := KeyField.Bucket(tag[:], nil, n); got != bucket {
				t.Fatalf("tag %q of bucket %d of %d hashes to %d", tag, bucket, n, got)
			}
			if rest, tagged := Untag(append(tag[:], 'x')); !tagged || string(rest) != "x" {
				t.Fatalf("Untag after %q = %q, %v", tag, rest, tagged)
			}
		}
	}
}

// Tags may be stored, so these values must never change.
func TestTagsArePinned(t *testing.T) {
	for _, c := range []struct {
		bucket, n int
		want      string
	}{{0, 1, "AAAA"}, {0, 3, "AAAB"}, {1, 3, "AAAC"}, {2, 3, "AAAA"}, {959, MaxBuckets, "DLBY"}} {
		if got := Tag(c.bucket, c.n); string(got[:]) != c.want {
			t.Errorf("Tag(%d, %d) = %q, want %q", c.bucket, c.n, got, c.want)
		}
	}
	for _, line := range []string{"", "AAA", "word", "WORD"} {
		if _, tagged := Untag([]byte(line)); tagged {
			t.Errorf("%q passes for a tagged line", line)
		}
	}
}
