package mapop

import (
	"bytes"
	"regexp"

	"github.com/millrace/millrace/internal/problem"
	"github.com/millrace/millrace/internal/record"
)

// RegexOptions are the options of mapper regex.
type RegexOptions struct {
	Pattern string
	By      *string // a TEMPLATE; nil for group 1, or the whole match if there is none
	Value   string  // a TEMPLATE
	Lower   bool
}

type regex struct {
	pattern   *regexp.Regexp
	by, value template
	lowerKeys bool
}

// NewRegex returns the kind that prints a line for each match of a pattern.
func NewRegex(opts RegexOptions) (Kind, error) {
	pattern, err := regexp.Compile(opts.Pattern)
	if err != nil {
		return nil, problem.Hint(problem.Usagef("%w", err), "the syntax is RE2's, which has no look-around or back-references")
	}
	k := &regex{pattern: pattern, lowerKeys: opts.Lower}
	k.by = template{pieces: []piece{{group: min(pattern.NumSubexp(), 1)}}, fields: 1}
	if opts.By != nil {
		if k.by, err = parseTemplate("--by", *opts.By, pattern); err != nil {
			return nil, err
		}
	}
	if k.value, err = parseTemplate("--value", opts.Value, pattern); err != nil {
		return nil, err
	}
	return k, nil
}

func (k *regex) layout() layout                { return layout{keys: k.by.fields, values: k.value.fields} }
func (k *regex) prepare(*record.Options) error { return nil }
func (k *regex) newMapper() mapper             { return &regexMapper{regex: k} }

type regexMapper struct {
	*regex
	keyLowerer
}

func (m *regexMapper) begin(origin) error { return nil }

func (m *regexMapper) mapBlock(out *batch, block *record.Block) error {
	pos := 0
	for line := range bytes.Lines(block.Data) {
		for _, match := range m.pattern.FindAllSubmatchIndex(line[:len(line)-1], -1) {
			key := len(out.lines)
			out.lines = m.by.expand(out.lines, line, match)
			if m.lowerKeys {
				out.lines = m.lower(out.lines, key)
			}
			out.lines = m.value.expand(append(out.lines, '\t'), line, match)
			if err := out.endLine(pos); err != nil {
				return err
			}
		}
		pos += len(line)
	}
	return nil
}
