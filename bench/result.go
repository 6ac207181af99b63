package main

import (
	"bufio"
	"bytes"
	"hash/maphash"
	"io"
	"math"
	"strconv"
	"time"
)

// A result stands for the rows that a feature prints, in any program's spelling: only the words between the marks of
// CSV and JSON count, and numbers count by their values, whose last digits may differ.
type result struct {
	elapsed    time.Duration
	rows       int
	words      uint64  // the sum of each row's hash
	sum, scale float64 // of the numbers and of their sizes, each weighted by its row's hash and its place
}

func (r result) agrees(other result) bool {
	return r.rows == other.rows && r.words == other.words && math.Abs(r.sum-other.sum) <= 1e-11*r.scale
}

var isMark = func() (marks [256]bool) {
	for _, b := range []byte(" \t\r,:\"{}[]") {
		marks[b] = true
	}
	return marks
}()

func sumUp(text io.Reader, ordered, onlyRows bool) (r result, _ error) {
	lines := bufio.NewScanner(text)
	lines.Buffer(make([]byte, 256<<10), 1<<30)
	for ; lines.Scan(); r.rows++ {
		if onlyRows {
			continue
		}
		hash, sum, scale := sumUpRow(bytes.TrimPrefix(lines.Bytes(), []byte("\ufeff")))
		if ordered {
			hash = (hash + uint64(r.rows)) * mixer
		}
		weight := 1 + float64(hash>>34)/(1<<30)
		r.words, r.sum, r.scale = r.words+hash, r.sum+sum*weight, r.scale+scale*weight
	}
	return r, lines.Err()
}

const mixer = 0x9e3779b97f4a7c15

func sumUpRow(line []byte) (hash uint64, sum, scale float64) {
	place := 0.0
	for start, end := 0, 0; start < len(line); start, end = end+1, end+1 {
		for end < len(line) && !isMark[line[end]] {
			end++
		}
		if end == start {
			continue
		}
		place++
		if value, ok := numberOf(line[start:end]); ok {
			sum, scale = sum+value*place, scale+math.Abs(value)*place
		} else {
			hash = (hash + maphash.Bytes(answerSeed, line[start:end])) * mixer
		}
	}
	return hash, sum, scale
}

// numberOf spares most words the error that ParseFloat would allocate.
func numberOf(word []byte) (float64, bool) {
	if word[len(word)-1]-'0' > 9 || word[0] > '9' || bytes.Count(word, []byte("-")) > 1 && !bytes.Contains(word, []byte("e-")) {
		return 0, false
	}
	value, err := strconv.ParseFloat(string(word), 64)
	return value, err == nil
}
