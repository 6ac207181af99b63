package row

// How each style spells one field.

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/decimal"
	"github.com/millrace/millrace/internal/format/rawjson"
	"github.com/millrace/millrace/internal/problem"
	"github.com/millrace/millrace/internal/scan"
)

// AppendEscaped appends a field of TSV: with TAB, LF and CR spelt out, so that it can forge neither a field nor a line.
func AppendEscaped[Text string | []byte](dst []byte, field Text) []byte {
	done := 0
	for i := range len(field) {
		if b := field[i]; b <= '\r' && escapes[b] != 0 {
			dst, done = append(append(dst, field[done:i]...), '\\', escapes[b]), i+1
		}
	}
	return append(dst, field[done:]...)
}

var escapes = [...]byte{'\t': 't', '\n': 'n', '\r': 'r'}

func (p *Printer) appendTSV(dst []byte, column int, text []byte) ([]byte, error) {
	special := p.holdsSpecial(text)
	if (special || spellsEscape(text)) && slices.Contains(p.Keys, column) {
		if err := p.spellings.Note(text); err != nil {
			return dst, err
		}
	}
	if special {
		return AppendEscaped(dst, text), nil
	}
	return append(dst, text...), nil
}

func (p *Printer) appendCSV(dst []byte, column int, text []byte) []byte {
	if p.opts.Single && p.opts.To == AsInput && !bytes.ContainsAny(text, "\t\r\n") && !bytes.HasPrefix(text, []byte(`"`)) && !p.hazards.startsBadly(text) && !p.padded {
		return append(dst, text...)
	}
	if p.holdsSpecial(text) || column == 0 && p.hazards.startsBadly(text) || p.padded && len(bytes.Trim(text, " \t")) < len(text) {
		return p.appendQuoted(dst, text)
	}
	return append(dst, text...)
}

func (p *Printer) appendQuoted(dst, text []byte) []byte {
	if len(text) > hugeChunk { // growing step by step would leave several times its size to the collector
		dst = slices.Grow(dst, len(text)+bytes.Count(text, []byte(`"`))+len(text)/64)
	}
	dst = append(dst, '"')
	if p.escape != 0 {
		for _, b := range text {
			if b == '"' || b == p.escape {
				dst = append(dst, p.escape)
			}
			dst = append(dst, b)
		}
		return append(dst, '"')
	}
	for i := rawjson.NextQuote(text, 0); i >= 0; i = rawjson.NextQuote(text, 0) {
		dst, text = append(scan.AppendShort(dst, text[:i+1]), '"'), text[i+1:]
	}
	return append(scan.AppendShort(dst, text), '"')
}

// appendBare appends a field that holds the first byte of the separator, or a line end.
func (p *Printer) appendBare(dst, text []byte) ([]byte, error) {
	closed := append(append(dst, text...), p.sep...) // its end and the separator after it may make one together
	endsLine := bytes.IndexByte(text, p.end[0]) >= 0 || p.special['\r'] && p.sep != "\r" && text[len(text)-1] == '\r'
	if endsLine || bytes.Index(closed[len(dst):], []byte(p.sep)) < len(text) {
		err := fmt.Errorf("the value %s holds the separator or a line end, and would read as several", problem.Quote(text))
		return dst, problem.Hint(err, "--to csv puts such a value in quotes")
	}
	return closed[:len(dst)+len(text)], nil
}

// What a byte may mean in a cell.
const (
	startsFormula = 1 << iota // a spreadsheet would run a text that starts with it
	isSemicolon
	needsCare // it needs quotes, or may not be UTF-8
)

var cellBytes = func() (kinds [256]byte) {
	for b := utf8.RuneSelf; b < len(kinds); b++ {
		kinds[b] = needsCare
	}
	for _, b := range []byte(",\"\n\r") {
		kinds[b] = needsCare
	}
	for _, b := range []byte("=+-@\t\r") {
		kinds[b] |= startsFormula
	}
	kinds[';'] = isSemicolon
	return kinds
}()

// appendCell appends a field for a spreadsheet. One that cuts at semicolons starts a cell after each.
func (p *Printer) appendCell(dst, text []byte, t batch.Type) ([]byte, error) {
	var seen, before byte // startsFormula counts only after a semicolon
	for _, b := range text {
		kind := cellBytes[b]
		seen, before = seen|kind&^startsFormula|kind&before, kind&isSemicolon>>1
	}
	if seen&^isSemicolon == 0 && (len(text) == 0 || cellBytes[text[0]]&startsFormula == 0) {
		return scan.AppendShort(dst, text), nil
	}
	if !utf8.Valid(text) {
		return dst, notUTF8(text)
	}
	runs := func(cell []byte) bool { return len(cell) > 0 && cellBytes[cell[0]]&startsFormula != 0 }
	if t != batch.Number && (runs(text) && (text[0] < ' ' || !decimal.IsNumber(text)) || seen&startsFormula != 0) {
		var safe []byte
		for cell := range bytes.SplitAfterSeq(text, []byte(";")) {
			if runs(cell) {
				safe = append(safe, '\'')
			}
			safe = append(safe, cell...)
		}
		text = safe
	}
	return p.appendCSV(dst, 1, text), nil
}

const encodingCure = "--encoding names the input's encoding, like windows-1252 or gbk"

func notUTF8(text []byte) error {
	return problem.Hint(fmt.Errorf("%s is not UTF-8, which the output must be", problem.Quote(text)), encodingCure)
}

// MaxMembers is the most columns that are printed as JSON, or that JSON makes in a table. Each has a name in memory.
const MaxMembers = 100_000

var errTooManyMembers = fmt.Errorf("a row of JSON has at most %d columns", MaxMembers)

// nameMembers finds what stands before each named column's value in an object. A repeated name gets a number.
func (p *Printer) nameMembers() {
	names := make([]string, min(len(p.names), MaxMembers))
	for i := range names {
		names[i] = strings.TrimSpace(p.Name(i))
	}
	for i, name := range Distinct(names) {
		member, whole := AppendJSONString([]byte{','}, []byte(name))
		if i == 0 {
			member[0] = '{'
		}
		if p.members = append(p.members, string(member)+":"); !whole {
			p.misnamed = notUTF8([]byte(name))
		}
	}
}

// Distinct changes each name that has occurred before to the first of name_2, name_3 and so on that is free.
func Distinct(names []string) []string {
	uses := make(map[string]int, len(names)) // 0 for one that is yet to come
	for _, name := range names {
		uses[name] = 0
	}
	for i, name := range names {
		for uses[name]++; uses[name] > 1; uses[name]++ {
			numbered := name + "_" + strconv.Itoa(uses[name])
			if _, taken := uses[numbered]; !taken {
				names[i], uses[numbered] = numbered, 1
				break
			}
		}
	}
	return names
}

func (p *Printer) appendMember(dst []byte, column int, text []byte, t batch.Type) ([]byte, error) {
	if p.tabulates && t == batch.Literal && rawjson.HasLoneSurrogate(text) {
		return dst, errSurrogate
	}
	switch {
	case column < len(p.names) && p.names[column] == Members:
		return p.appendMembers(dst, column, text)
	case column < len(p.members):
		dst = append(dst, p.members[column]...)
	case column >= MaxMembers:
		return dst, errTooManyMembers
	case column == 0:
		dst = append(dst, `{"1":`...)
	default:
		dst = append(strconv.AppendInt(append(dst, `,"`...), int64(column+1), 10), `":`...)
	}
	return AppendJSON(dst, text, t)
}

// appendMembers appends all the members of an object.
func (p *Printer) appendMembers(dst []byte, column int, object []byte) ([]byte, error) {
	if !utf8.Valid(object) && (!p.tabulates || p.opts.To == ToExcel) {
		return dst, notUTF8(object)
	}
	start := len(dst)
	if p.tabulates { // nobody sees this spelling
		dst = append(dst, bytes.TrimSpace(object)...)
	} else {
		dst = rawjson.AppendCompact(dst, object)
	}
	switch dst = dst[:start+len(bytes.TrimSpace(dst[start:len(dst)-len("}")]))]; {
	case column == 0:
	case len(dst) == start+len("{"):
		dst = dst[:start]
	default:
		dst[start] = ','
	}
	return dst, nil
}

// AppendJSON appends a field as a value of JSON. It fails if the text is not UTF-8.
func AppendJSON(dst, text []byte, t batch.Type) ([]byte, error) {
	whole := true
	switch {
	case t == batch.String:
		dst, whole = AppendJSONString(dst, text)
	case t == batch.Missing || len(text) == 0:
		dst = append(dst, "null"...)
	case t == batch.Literal && (text[0] == '{' || text[0] == '['):
		dst, whole = rawjson.AppendCompact(dst, text), utf8.Valid(text)
	default:
		dst = append(dst, text...)
		if comma := bytes.IndexByte(text, ','); comma >= 0 { // as --decimal-comma prints numbers
			dst[len(dst)-len(text)+comma] = '.'
		}
	}
	if !whole {
		return dst, notUTF8(text)
	}
	return dst, nil
}

// AppendJSONString is encoding/json's quoting with no allocation. It reports whether text was all UTF-8;
// any other byte becomes U+FFFD.
func AppendJSONString(dst, text []byte) (quoted []byte, whole bool) {
	dst, whole = append(dst, '"'), true
	if scan.IsPrintable(text) && rawjson.NextQuote(text, 0) < 0 && bytes.IndexByte(text, '\\') < 0 {
		return append(scan.AppendShort(dst, text), '"'), true
	}
	for i := 0; i < len(text); i++ {
		switch b := text[i]; {
		case b == '"' || b == '\\':
			dst = append(dst, '\\', b)
		case b <= '\r' && escapes[b] != 0:
			dst = append(dst, '\\', escapes[b])
		case b < ' ':
			dst = fmt.Appendf(dst, `\u%04x`, b)
		case b < utf8.RuneSelf:
			dst = append(dst, b)
		default:
			char, size := utf8.DecodeRune(text[i:])
			whole = whole && size > 1
			dst, i = utf8.AppendRune(dst, char), i+size-1
		}
	}
	return append(dst, '"'), whole
}
