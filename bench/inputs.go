package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"unicode/utf8"
)

// An input is either generated, as so many lines, or printed by a script that runs in the data folder.
// A larger scale gives more lines over the same keys.
type input struct {
	lines  int
	header string
	line   func(dst []byte, r *draw) []byte

	from   string // the input that script reads, if any
	script string
	folder bool // the script makes it under its name, and prints nothing
}

// A draw is what a line is made of: chance, and its number.
type draw struct {
	*rand.Rand
	line int
}

const gcide = "/usr/share/dictd/gcide.dict.dz"

var inputs = map[string]input{
	"few":   {lines: 20e6, line: counts(1000)},
	"many":  {lines: 20e6, line: counts(5e6)},
	"temps": {lines: 20e6, line: temperature},
	"urls":  {lines: 6e6, line: url},

	"lookup":       {lines: 4.5e6, line: lookupLine},
	"lookup-small": {lines: 900, line: lookupLine},
	"groups.csv":   {lines: 10e6, line: groupLine, header: "id1,id2,id3,id4,id5,id6,v1,v2,v3\n"},
	"quoted.csv":   {lines: 5e6, line: quotedLine, header: "row,name,amount,note\n"},
	"events.json":  {lines: 2e6, line: eventLine},
	"access.log":   {lines: 2e6, line: accessLine},

	"skewed":     {lines: 8e6, line: skewedCount},
	"one-key":    {lines: 8e6, line: counts(1)},
	"short-keys": {lines: 20e6, line: shortKey},
	"long-keys":  {lines: 150e3, line: longKey},
	"cyrillic":   {lines: 1e6, line: cyrillicText},
	"ascending":  {from: "mid", script: `sort -s -t $'\t' -k1,1 -S 256M -T . mid`},
	"descending": {from: "ascending", script: `tac ascending`},
	"few.gz":     {from: "few", script: `gzip -c few`},
	"few.bz2":    {from: "few", script: `head -n $((5000000 * SCALE)) few | bzip2`},
	"few.zst":    {from: "few", script: `zstd -c few`},

	"groups.parquet": asParquet("groups.csv", groupColumns),

	"sorted": {from: "many", script: `sort -s -t $'\t' -k1,1 -S 256M -T . many`},
	"mid":    {from: "many", script: `head -n $((8000000 * SCALE)) many`},

	// The dictionary has three bytes that are not UTF-8, for which DuckDB refuses the file.
	"gcide": {script: `[ -e ` + gcide + ` ] || { echo 'no dictionary: apt-get install dict-gcide' >&2; exit 1; }
		for _ in $(seq "$SCALE"); do gzip -dc <` + gcide + ` | tr -d '\200-\377'; done`},
	"gcide-100": {from: "gcide", script: `head -n $((100 * SCALE)) gcide`},
	"text":      {from: "gcide", script: `cat gcide gcide gcide gcide gcide`},
}

// asParquet is a file of CSV as DuckDB writes it.
func asParquet(name, columns string) input {
	write := ask("duckdb", "COPY (FROM "+csvFile("source.csv", columns).duck+") TO 'made.parquet'")
	return input{from: name, script: `cd "$TMPDIR" && ln -sf "$OLDPWD/` + name + `" source.csv && ` + write + ` && cat made.parquet && rm made.parquet elapsed`}
}

// makeInput writes an input into the data folder, unless it is there.
func (b *bench) makeInput(name string) error {
	path := filepath.Join(b.data, name)
	if _, err := os.Stat(path); err == nil {
		return nil
	}
	in := b.inputs[name]
	if in.from != "" {
		if err := b.makeInput(in.from); err != nil {
			return err
		}
	}
	log.Printf("making %s", path)
	if in.folder {
		_, err := b.shell(b.data, in.script, nil)
		return err
	}
	f, err := os.Create(path + ".unfinished")
	if err != nil {
		return err
	}
	if in.script != "" {
		_, err = b.shell(b.data, in.script, f)
	} else {
		err = in.generate(f, b.scale)
	}
	if err := errors.Join(err, f.Close()); err != nil {
		return errors.Join(err, os.Remove(f.Name()))
	}
	return os.Rename(f.Name(), path)
}

func (in input) generate(f io.Writer, scale int) error {
	w := bufio.NewWriterSize(f, 256<<10)
	r := &draw{Rand: rand.New(rand.NewPCG(1, 2))}
	line := []byte(in.header)
	for ; r.line < in.lines*scale; r.line++ {
		line = append(in.line(line, r), '\n')
		if _, err := w.Write(line); err != nil {
			return err
		}
		line = line[:0]
	}
	return w.Flush()
}

// appendWord spells word number n, of 6 to 18 letters. A table of the words would be faster, but Linux counts
// this program's peak memory towards that of each command it starts.
func appendWord(dst []byte, n int) []byte {
	var letters rand.PCG
	letters.Seed(uint64(n), uint64(n))
	for range 6 + letters.Uint64()%13 {
		dst = append(dst, 'a'+byte(letters.Uint64()%26))
	}
	return dst
}

func appendCount(dst []byte, r *draw) []byte {
	return strconv.AppendInt(append(dst, '\t'), r.Int64N(100_000), 10)
}

func counts(words int) func([]byte, *draw) []byte {
	return func(dst []byte, r *draw) []byte {
		return appendCount(appendWord(dst, r.IntN(words)), r)
	}
}

// zipf picks among n words so that, as in real text, the kth is about 1/k as common as the first.
func zipf(r *draw, n float64) int { return int(math.Pow(n, r.Float64())) }

func skewedCount(dst []byte, r *draw) []byte {
	return appendCount(appendWord(dst, zipf(r, 5e6)), r)
}

func shortKey(dst []byte, r *draw) []byte {
	return appendCount(append(dst, 'a'+byte(r.IntN(26)), 'a'+byte(r.IntN(26))), r)
}

func longKey(dst []byte, r *draw) []byte {
	return appendCount(appendWord(fmt.Appendf(dst, "%01000d", 0), r.IntN(1e4)), r)
}

func cyrillicText(dst []byte, r *draw) []byte {
	for range 8 {
		for _, letter := range appendWord(nil, zipf(r, 5e5)) {
			dst = utf8.AppendRune(dst, 'а'+rune(letter-'a'))
		}
		dst = append(dst, ' ')
	}
	return dst
}

func temperature(dst []byte, r *draw) []byte {
	dst = append(appendWord(dst, r.IntN(413)), '\t')
	return strconv.AppendFloat(dst, float64(r.IntN(1999)-999)/10, 'f', 1, 64)
}

func url(dst []byte, r *draw) []byte {
	page := r.IntN(3e6)
	dst = fmt.Appendf(dst, "https://www.example.org/catalog/%d/", page%10)
	return appendCount(appendWord(dst, page), r)
}
