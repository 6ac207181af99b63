package mapop

import (
	"bytes"
	"slices"

	"github.com/millrace/millrace/internal/problem"
	"github.com/millrace/millrace/internal/record"
	"github.com/millrace/millrace/internal/scan"
)

// MaxNgram is the most words that an n-gram may have.
const MaxNgram = 1000

// WordsOptions are the options of mapper words.
type WordsOptions struct {
	Letters   bool     // words are runs of letters, rather than of anything but blanks
	Lower     bool     // lower-case them
	StopFiles []string // these list the words to drop
	Ngram     int      // how many neighbours make a key
	Value     string   // a LIST of constants and @file
}

type words struct {
	WordsOptions
	value []item
	stop  map[string]bool
	raw   bool
}

// NewWords returns the kind that prints a line for each word.
func NewWords(opts WordsOptions) (Kind, error) {
	value, err := parseList("--value", opts.Value, false)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(value, func(it item) bool { return it.kind != constant && it.kind != fileName }) {
		return nil, problem.Usagef("--value %s: a word has no fields; its value can be @file or =TEXT", problem.Quote(opts.Value))
	}
	return &words{WordsOptions: opts, value: value, stop: map[string]bool{}}, nil
}

func (k *words) layout() layout { return layout{keys: 1, values: len(k.value)} }

func (k *words) prepare(input *record.Options) error {
	k.raw = input.Raw
	for _, file := range k.StopFiles {
		if err := k.addStopWords(file, input); err != nil {
			return err
		}
	}
	return nil
}

const blanks = " \t\f\n"

var blankSet = scan.NewSet(blanks)

type wordMapper struct {
	*words
	spacer *wordSpacer
	ending []byte // what follows each key, with room for a wide load

	text  []byte // the block, where it had to be rewritten
	marks scan.Bitmap
	runs  scan.Runs

	gram    []byte // the last few neighbours, each followed by a space
	inGram  int    // how many
	lastEnd int    // where the last of them ends in the text
}

func (k *words) newMapper() mapper {
	m := &wordMapper{words: k}
	if k.Letters {
		m.spacer = newWordSpacer(k.Lower)
	}
	return m
}

func (m *wordMapper) begin(from origin) error {
	m.ending = m.ending[:0]
	for _, it := range m.value {
		m.ending = append(append(m.ending, '\t'), it.fixedText(from)...)
	}
	m.ending = slices.Grow(append(m.ending, '\n'), wide)
	return nil
}

func (m *wordMapper) mapBlock(out *batch, block *record.Block) error {
	text := m.rewrite(out, block.Data)
	m.marks = blankSet.Mark(m.marks, text)
	m.runs.Reset(m.marks)
	m.endGram()
	for spans := m.runs.Next(); len(spans) > 0; spans = m.runs.Next() {
		if err := m.emit(out, text, spans); err != nil {
			return err
		}
	}
	return nil
}

func (m *wordMapper) emit(out *batch, text []byte, spans []scan.Span) error {
	if m.Ngram > 1 || len(m.ending) > wide {
		return m.emitGrams(out, text, spans)
	}
	if len(m.stop) > 0 {
		spans = slices.DeleteFunc(spans, func(word scan.Span) bool { return m.stop[string(text[word.Start:word.End])] })
	}
	switch {
	case len(spans) == 0:
		return nil
	case out.countKeys != nil && string(m.ending) == "\t1\n":
		return out.countKeys(text, spans)
	}
	return m.emitWords(out, text, spans)
}

// rewrite returns text in which the words stand between blanks, as they are to be printed.
func (m *wordMapper) rewrite(out *batch, text []byte) []byte {
	if m.Letters {
		var stray int
		m.text, stray = m.spacer.rewrite(m.text, text)
		out.stray += stray
		return slices.Grow(m.text, slack)
	}
	if m.raw && bytes.IndexByte(text, '\r') >= 0 {
		text = bytes.ReplaceAll(text, []byte("\r"), []byte(`\r`))
	}
	if m.Lower {
		m.text = appendLower(slices.Grow(m.text[:0], len(text)+slack), text)
		text = m.text
	}
	return slices.Grow(text, slack)
}

// emitWords is the hot loop of word count. It copies a word and its ending with one
// wide move each, and lets the next word overwrite the excess.
func (m *wordMapper) emitWords(out *batch, text []byte, spans []scan.Span) error {
	ending, endingSize := [wide]byte(m.ending[:wide]), len(m.ending)
	n := len(out.lines)
	lines := slices.Grow(out.lines, spans[len(spans)-1].End-spans[0].Start+len(spans)*endingSize+wide)
	for _, word := range spans {
		size := word.End - word.Start
		*(*[wide]byte)(lines[n : n+wide]) = [wide]byte(text[word.Start : word.Start+wide])
		if size > wide {
			copy(lines[n:n+size], text[word.Start:word.End])
		}
		n += size
		*(*[wide]byte)(lines[n : n+wide]) = ending
		n += endingSize
	}
	out.lines = lines[:n]
	return out.makeRoom()
}

// emitGrams is the general form of emitWords, for n-grams and long values.
func (m *wordMapper) emitGrams(out *batch, text []byte, spans []scan.Span) error {
	for _, span := range spans {
		word := text[span.Start:span.End]
		if m.stop[string(word)] {
			m.endGram()
			continue
		}
		if m.inGram > 0 && slices.Contains(text[m.lastEnd:span.Start], '\n') {
			m.endGram()
		}
		if m.inGram+1 >= m.Ngram {
			out.lines = append(append(append(out.lines, m.gram...), word...), m.ending...)
			if err := out.makeRoom(); err != nil {
				return err
			}
		}
		if m.Ngram > 1 {
			m.extendGram(word)
			m.lastEnd = span.End
		}
	}
	return nil
}

// extendGram keeps the Ngram-1 last words.
func (m *wordMapper) extendGram(word []byte) {
	if m.inGram++; m.inGram == m.Ngram {
		m.gram = append(m.gram[:0], m.gram[bytes.IndexByte(m.gram, ' ')+1:]...)
		m.inGram--
	}
	m.gram = append(append(m.gram, word...), ' ')
}

func (m *wordMapper) endGram() {
	m.gram, m.inGram = m.gram[:0], 0
}
