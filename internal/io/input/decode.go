package input

// The library's decoders put U+FFFD for bytes that they cannot read, which would make different keys one. Here those
// become a byte that UTF-8 never has, and the rows that hold it are bad.

import (
	"bufio"
	"bytes"
	"errors"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
	"golang.org/x/text/transform"

	"github.com/millrace/millrace/internal/io/codec"
	"github.com/millrace/millrace/internal/problem"
)

// An Encoding is one of the web's names for a way to spell text in bytes, or one of IANA's.
type Encoding string

// Charset returns the encoding of that name, or nil. The web's names come first: by them latin1 and gb2312 mean the
// larger sets that such files really use.
func (e Encoding) Charset() encoding.Encoding {
	if e == "" {
		return nil
	}
	found, err := htmlindex.Get(string(e))
	if err != nil {
		found, err = ianaindex.IANA.Encoding(string(e))
	}
	if err != nil || found == encoding.Replacement {
		return nil
	}
	return found
}

// marks are the byte order marks. That of UTF-32 comes first, because it starts with one of UTF-16.
var marks = []struct {
	bytes    string
	encoding encoding.Encoding
}{
	{"\xef\xbb\xbf", nil},
	{"\xff\xfe\x00\x00", utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)},
	{"\x00\x00\xfe\xff", utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)},
	{"\xff\xfe", unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)},
	{"\xfe\xff", unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)},
}

func (f *file) decode(heedMarks bool) error {
	charset := f.opts.Encoding.Charset()
	for i := 0; heedMarks && i < len(marks); i++ {
		marked, err := codec.StartsWith(f.text, marks[i].bytes)
		if err != nil {
			return err
		}
		if marked {
			_, _ = f.text.Discard(len(marks[i].bytes)) // they are in the buffer
			charset = marks[i].encoding
			break
		}
	}
	if charset != nil {
		size := 2 * min(f.opts.BlockSize, DefaultBlockSize)
		if f.size > 0 && !f.packed {
			size = int(min(int64(size), f.size))
		}
		f.text = bufio.NewReader(newTranscoder(f.text, size, charset, f.opts.Unpackers))
		f.decoded, f.rewritten = true, true
	}
	return nil
}

const (
	replacement = "\uFFFD"
	undecoded   = 0xff
)

// A strictDecoder puts undecoded at the start of each U+FFFD that the input did not spell.
type strictDecoder struct {
	transform.Transformer
	spelling []byte // of U+FFFD. Only the encodings of all Unicode have one, and their decoders keep no state.
}

func newStrictDecoder(charset encoding.Encoding) strictDecoder {
	once, _ := charset.NewEncoder().Bytes([]byte(replacement)) // with a mark, perhaps; or nothing
	twice, _ := charset.NewEncoder().Bytes([]byte(replacement + replacement))
	return strictDecoder{charset.NewDecoder(), twice[len(once):]}
}

func (d strictDecoder) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	written, read, err = d.Transformer.Transform(dst, src, atEOF)
	for text := dst[:written]; ; {
		at := bytes.Index(text, []byte(replacement))
		if at < 0 {
			return written, read, err
		}
		spelt := false
		if len(d.spelling) > 0 { // decoding again into just the same room shows which bytes it came from
			_, before, _ := d.Transformer.Transform(text[:at], src, atEOF)
			_, own, _ := d.Transformer.Transform(text[at:at+len(replacement)], src[before:], atEOF)
			spelt, src = bytes.Equal(src[before:before+own], d.spelling), src[before+own:]
		}
		if !spelt {
			text[at] = undecoded
		}
		text = text[at+len(replacement):]
	}
}

func errUndecoded() error {
	return problem.Hint(errors.New("the line has bytes that are not valid in the file's encoding"),
		"a byte order mark, or else --encoding, says what that is")
}

// A gap is where rows were left out of a block.
type gap struct {
	offset, lines int
	fault         error
}

// dropUndecoded takes the rows that did not decode out of the block. Unless they may be skipped, the block ends
// before the first, whose error follows once the rows above it have been used.
func (b *Block) dropUndecoded() {
	opts := b.from.opts
	if !b.from.decoded || bytes.IndexByte(b.Data, undecoded) < 0 {
		return
	}
	kept := b.Data[:0]
	for rest := b.Data; len(rest) > 0; {
		row := rest[:opts.firstRecord(rest)]
		rest = rest[len(row):]
		switch {
		case bytes.IndexByte(row, undecoded) < 0, opts.Comment != "" && bytes.HasPrefix(row, []byte(opts.Comment)):
			kept = append(kept, row...)
		case opts.Skip == nil:
			b.trailing, rest = At(len(kept), errUndecoded()), nil
		default:
			b.gaps = append(b.gaps, gap{len(kept), b.countLines(row), errUndecoded()})
		}
	}
	b.Data, b.marked = kept, false
}

// reportGaps tells of the rows that were left out, once their numbers are known.
func (b *Block) reportGaps() {
	line, offset := 0, 0
	for _, g := range b.gaps {
		line += b.countLines(b.Data[offset:g.offset])
		b.from.opts.Skip(b.errorAt(b.placeOf(line), g.fault), g.lines)
		line, offset = line+g.lines, g.offset
	}
}

// firstRecord returns the length of the first record of some whole lines, with its end.
func (o *Options) firstRecord(lines []byte) int {
	for size := 0; ; {
		line := lines[size:][:bytes.IndexByte(lines[size:], o.End())+1]
		open := o.Framer != nil && o.Framer.Frame(line, size > 0) == 0
		if size += len(line); !open || size == len(lines) {
			return size
		}
	}
}
