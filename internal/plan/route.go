package plan

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/millrace/millrace/internal/engine/route"
	"github.com/millrace/millrace/internal/format/row"
	"github.com/millrace/millrace/internal/key"
	"github.com/millrace/millrace/internal/problem"
)

// A RuleKind is a way to choose a row's bucket.
type RuleKind int

// The kinds of rule.
const (
	ByHash    RuleKind = iota
	ByRange            // the number of Values at or below the key
	ByBalance          // the same, with cuts that are sampled from the Scan's files
	ByMatch            // the key's place among Values, or else one last bucket
	ByTable            // looked up in the file Table
	ByExpr             // the value of Expr
	PerKey             // each key has a bucket of its own
)

// A Rule chooses each row's bucket.
type Rule struct {
	Kind    RuleKind
	Key     key.Spec
	Buckets int // or 0, for as many as the rule needs
	Hash    route.Hash

	Values  []string
	Table   string
	Default int // the bucket of keys that the table lacks, or -1 if they are bad
	Expr    string
}

// IsOrdered reports whether the buckets are ranges of keys.
func (r *Rule) IsOrdered() bool { return r.Kind == ByRange || r.Kind == ByBalance }

// Keys looks up the parts of the key.
func (r *Rule) Keys(columns *row.Columns) ([]key.Key, error) {
	keys, err := r.Key.Resolve(columns)
	switch {
	case errors.Is(err, row.ErrNoNumbers) && r.Kind == ByExpr && slices.Equal(r.Key.Keys, []key.Key{key.FirstField}):
		return nil, nil // JSON has no default key, and an expression needs none
	case err != nil:
		return nil, err
	case r.Kind == ByRange && len(keys) > 1:
		return nil, problem.Usagef("--range takes one -k, or one column of --by")
	case r.Kind == PerKey:
		keys = fieldByField(keys)
	case r.IsOrdered() && r.Key.IsList():
		key.OrderTimes(keys)
	}
	if ordering := slices.IndexFunc(keys, func(k key.Key) bool { return k.Order != key.Order{} }); ordering >= 0 && !r.IsOrdered() {
		option := "-k " + problem.Quote(keys[ordering].Text)
		if r.Key.IsList() {
			option = r.Key.Option
		}
		err := problem.Usagef("%s: flags that order keys count only under --range and --balance", option)
		return nil, problem.Hint(err, "this rule takes keys as bytes; mapper --lower makes letter case alike")
	}
	if len(keys) > key.MaxColumns {
		return nil, key.ErrTooWide
	}
	return keys, nil
}

// fieldByField makes a key of each field of a closed range.
func fieldByField(keys []key.Key) (single []key.Key) {
	for _, k := range keys {
		for ; !k.CutsFields() && k.Start.Field < k.End.Field && len(single) <= key.MaxColumns; k.Start.Field++ {
			single = append(single, key.Key{Start: k.Start, End: k.Start, Order: k.Order, Text: k.Text})
		}
		single = append(single, k)
	}
	return single
}

func (r *Rule) String() string {
	how := [...]string{
		ByHash: "by hash", ByRange: "by the cuts " + strings.Join(r.Values, ","), ByBalance: "by even ranges",
		ByMatch: "by matching " + strings.Join(r.Values, ","), ByTable: "by the table " + r.Table, ByExpr: "by " + r.Expr, PerKey: "each key apart",
	}[r.Kind]
	if r.Buckets > 0 {
		how = fmt.Sprintf("to %d buckets %s", r.Buckets, how)
	}
	if spelt := r.Key.String(); spelt != "" {
		how += ", key " + spelt
	}
	return how
}

// A RouteOutput is what becomes of a Route's buckets.
type RouteOutput int

// The outputs. All but Folder are one stream.
const (
	Numbered  RouteOutput = iota // each row behind its bucket's number
	Tagged                       // each row behind its bucket's tag
	OneBucket                    // the rows of the bucket Only
	Explained                    // each row's key, hash and bucket
	InTurn                       // what Command prints for each bucket, in their order
	Folder                       // a file for each bucket, in the folder that the Write names
)

// A Route sends each row to a bucket. Each bucket keeps its rows in the order in which they came.
type Route struct {
	Rule   Rule
	Output RouteOutput
	Only   int
	// Command, if there is one, is given each bucket, and what it prints takes the bucket's place.
	Command string
	Bash    string // the Command as bash is to run it, under pipefail
	Report  bool   // on how even the buckets are

	// For a Folder:
	Prefix string // of the parts' names, if not the usual one
	Name   string // the template that names the files of PerKey
	Force  bool   // an earlier output is replaced
}

// Bind checks the key. Only one bucket's rows are a table of the same columns.
func (r *Route) Bind(in Schema) (Schema, error) {
	if in.Names != nil {
		if _, err := r.Rule.Keys(row.Named(in.Names)); err != nil {
			return Schema{}, err
		}
	}
	if r.Output == OneBucket {
		return in, nil
	}
	return Schema{Format: row.TSV, Scan: in.Scan}, nil
}

// Needs returns all columns, as rows are passed on whole.
func (r *Route) Needs(Schema, Set) Set { return nil }

// CanFail is true: a row may lack its key, or get no bucket.
func (r *Route) CanFail() bool { return true }

// Holds reports whether rows wait for a file or a command.
func (r *Route) Holds() bool { return r.Output == Folder || r.Output == InTurn }

func (r *Route) String() string {
	line := "Route " + r.Rule.String() + [...]string{
		Numbered: ", numbered", Tagged: ", tagged", OneBucket: fmt.Sprintf(", only bucket %d", r.Only), Explained: ", explained", Folder: ", into files",
	}[r.Output]
	if r.Command != "" {
		line += ", through " + r.Command
	}
	return line
}

// Untag takes the tags off lines that a Route has tagged.
type Untag struct{}

// Bind returns lines of which nothing is known.
func (*Untag) Bind(in Schema) (Schema, error) { return Schema{Format: row.TSV, Scan: in.Scan}, nil }

// Needs returns all columns, as it reads whole lines.
func (*Untag) Needs(Schema, Set) Set { return nil }

// CanFail is true: a line may have no tag.
func (*Untag) CanFail() bool { return true }

func (*Untag) String() string { return "Untag" }
