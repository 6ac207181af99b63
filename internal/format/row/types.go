package row

// Types in the output. A field of a column whose type is declared is checked and respelt as it is printed.

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/millrace/millrace/internal/batch"
	"github.com/millrace/millrace/internal/datatype"
	"github.com/millrace/millrace/internal/format/parquet"
	"github.com/millrace/millrace/internal/format/rawjson"
	"github.com/millrace/millrace/internal/problem"
)

// Types say which types the output's columns have, and what it may take to find them.
type Types struct {
	Declared []datatype.Field
	// Find has the types of the other columns found for JSON too, unless they come from JSON.
	Find bool
	// Inherited, if set, returns the type that a column had in the input, or nil.
	Inherited func(name string) *datatype.Type
	Resources parquet.Resources
	// Stage, if set, has the output be the first half of a Parquet file, and is given its evidence: see FinishParquet.
	Stage func(evidence []byte)

	// Tags has a table that is made of JSON start each string with StringTag.
	Tags bool

	evidence []byte // if set, what Settle has found
	asJSON   bool   // what is made for ToParquet is in the end printed as JSON
}

// settleTypes sends the output by way of Parquet if that is to find its types. Parquet always names its columns.
func (o *Options) settleTypes() {
	if o.Types.Find && o.To == ToJSON && o.Syntax != JSON {
		o.To, o.Types.asJSON, o.Types.Resources.Fleeting = ToParquet, true, true
	}
	if o.To == ToParquet {
		o.PrintHeader = new(true)
	}
}

// StringTag starts a field that is known to be a text, in the CSV for Parquet of an input that has types.
const StringTag = 1

// typing is the part of a Printer that deals with types.
type typing struct {
	declared map[int]*datatype.Type    // by column
	paths    map[string]*datatype.Type // the others, for the objects of JSON
	tagged   bool
	untagged *Printer // if set, prints the same once the strings have their tags
	gathers  bool     // the output is ToParquet
	fromJSON bool
}

// forParquet returns the printer of the CSV that a Parquet file is made of.
func (o *Options) forParquet(names []string) *Printer {
	staged := *o
	staged.To, staged.Input.Comment, staged.Flatten, staged.Types.Declared, staged.Types.Find = ToCSV, "", false, nil, false
	p := staged.NewPrinter(names)
	p.gathers, p.fromJSON = true, o.Syntax == JSON
	if p.tagged = p.fromJSON || o.Typed; p.tagged && len(o.Types.Declared) == 0 && !o.DecimalComma {
		p.untagged = staged.NewPrinter(names)
	}
	p.declare(o.Types.Declared)
	return p
}

// declare looks up the columns of the declared types.
func (p *Printer) declare(fields []datatype.Field) {
	if len(fields) > 0 || p.tagged {
		p.keeps, p.counted, p.declared = false, nil, map[int]*datatype.Type{}
	}
	if (len(fields) > 0 || p.opts.Types.Find) && !p.gathers && (p.style != ToJSON || p.tabulates && p.opts.To != ToParquet) {
		p.misnamed = problem.Hint(problem.Usagef("--types: only JSON and Parquet have types"), "add --to json or --to parquet")
		return
	}
	for _, field := range fields {
		switch column, err := Named(p.names).Find(field.Name); {
		case err == nil && (column >= len(p.names) || p.names[column] != Members):
			p.declared[column] = &field.Type
		case p.style == ToJSON && p.opts.Syntax == JSON: // any row may have any member
			if p.paths == nil {
				p.paths = map[string]*datatype.Type{}
			}
			p.paths[field.Name] = &field.Type
		default:
			p.misnamed = cmp.Or(p.misnamed, fmt.Errorf("--types: %w", err))
		}
	}
}

type caster struct {
	datatype.Caster
	text, object []byte
}

var casters = sync.Pool{New: func() any { return new(caster) }}

// appendTyped is Append where types are declared or tagged.
func (p *Printer) appendTyped(dst []byte, column int, text []byte, t batch.Type) ([]byte, error) {
	if declared := p.declared[column]; declared != nil || p.paths != nil && t == batch.Literal && text[0] == '{' {
		c, _ := casters.Get().(*caster)
		defer casters.Put(c)
		var err error
		if declared != nil {
			text, t, err = p.cast(c, p.Name(column), declared, text, t)
		} else {
			c.object, err = p.appendCastObject(c, c.object[:0], strings.TrimPrefix(p.Name(column)+".", Members+"."), text)
			text = c.object
		}
		if err != nil {
			return dst, err
		}
	}
	if p.fromJSON && t == batch.Number && p.opts.DecimalComma {
		text = bytes.Replace(text, []byte(","), []byte("."), 1)
	}
	start := len(dst) + min(column, 1)
	dst, err := p.appendField(dst, column, text, t)
	if p.tagged && t == batch.String {
		if start < len(dst) && dst[start] == '"' {
			start++
		}
		dst = slices.Insert(dst, start, StringTag)
	}
	return dst, err
}

// A tagger holds columns whose strings start with StringTag.
type tagger struct {
	columns []batch.Column
	built   []batch.Builder
}

var taggers = sync.Pool{New: func() any { return new(tagger) }}

// appendTagged is AppendColumns for a printer that has only to tag. It does that a column at a time, unless the strings are long.
func (p *Printer) appendTagged(dst []byte, columns []batch.Column, first, last int) (_ []byte, bad int, err error) {
	t, _ := taggers.Get().(*tagger)
	defer taggers.Put(t)
	t.columns, t.built = append(t.columns[:0], columns...), slices.Grow(t.built[:0], len(columns))[:len(columns)]
	defer clear(t.columns)
	room := 1 << 20
	for i := range t.columns {
		c, built := &t.columns[i], &t.built[i]
		if c.Inner > 0 || len(c.Types) == 0 && c.Type != batch.String {
			continue
		}
		built.Spans = slices.Grow(built.Spans[:0], last)[:last]
		data := built.Data[:0]
		for r := first; r < last; r++ {
			text, start := c.At(r), len(data)
			if room -= len(text); room < 0 {
				return p.appendEach(dst, columns, first, last)
			}
			if c.TypeAt(r) == batch.String {
				data = append(data, StringTag)
			}
			data = append(data, text...)
			built.Spans[r] = Span{Start: start, End: len(data)}
		}
		built.Data = data
		*c = built.Done()
	}
	return p.untagged.AppendColumns(dst, t.columns, first, last)
}

// appendCastObject appends an object with those of its members respelt that have a declared type. Their paths start with prefix.
func (p *Printer) appendCastObject(c *caster, dst []byte, prefix string, object []byte) (_ []byte, err error) {
	dst = append(dst, '{')
	for name, value := range rawjson.Items(object) {
		if dst[len(dst)-1] != '{' {
			dst = append(dst, ',')
		}
		dst = append(append(append(dst, '"'), name...), `":`...)
		path, t := prefix+string(rawjson.Unquoted(name)), rawjson.TypeOf(value)
		switch declared := p.paths[path]; {
		case declared != nil:
			if t == batch.String {
				value = rawjson.Unquoted(value[1 : len(value)-1])
			}
			if value, t, err = p.cast(c, path, declared, value, t); err == nil {
				dst, err = AppendJSON(dst, value, t)
			}
		case value[0] == '{':
			dst, err = p.appendCastObject(c, dst, path+".", value)
		default:
			dst = append(dst, value...)
		}
		if err != nil {
			return dst, err
		}
	}
	return append(dst, '}'), nil
}

func (p *Printer) cast(c *caster, name string, to *datatype.Type, text []byte, t batch.Type) ([]byte, batch.Type, error) {
	if t == batch.Missing || p.opts.isMissing(text) {
		return nil, batch.Missing, nil
	}
	if c.Point = p.opts.point(); t == batch.Literal {
		c.Point = '.'
	}
	var fits bool
	switch c.text, fits = c.Append(c.text[:0], to, text); {
	case !fits && !utf8.Valid(text):
		return nil, t, notUTF8(text)
	case !fits:
		return nil, t, fmt.Errorf("column %s is %s, which does not fit the type %s", problem.Quote(name), problem.Quote(text), to)
	case len(c.text) == 0 && to.Kind != datatype.Text && to.Kind != datatype.Bytes:
		return nil, batch.Missing, nil
	}
	return c.text, parquet.TypeOf(to.Kind, c.text), nil
}

func (o *Options) isMissing(text []byte) bool {
	return slices.ContainsFunc(o.Missing, func(missing string) bool { return missing == string(text) })
}
