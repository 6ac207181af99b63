package routing

// A plan's rule is made ready here: its names are looked up, and its table or its sample is read.

import (
	"errors"
	"slices"
	"strings"

	"github.com/millrace/millrace/internal/engine/route"
	"github.com/millrace/millrace/internal/exec/piece"
	"github.com/millrace/millrace/internal/format/guard"
	"github.com/millrace/millrace/internal/format/row"
	"github.com/millrace/millrace/internal/key"
	"github.com/millrace/millrace/internal/plan"
	"github.com/millrace/millrace/internal/problem"
)

// A Rule is ready for use. Each goroutine applies it through a chooser of its own.
type Rule struct {
	plan.Rule // whose Buckets is now known

	rows       *row.Options
	keys       []key.Key
	rule       route.Rule
	expression *expression // in place of rule
}

// What a rule may give in place of a bucket.
const (
	unlisted  = -1
	unwrapped = -2 // the key is listed only with quotes or blanks around it
)

// NewRule returns the rule for records that are handed over singly, as lines whose fields are cut at sep.
// It cannot sample them.
func NewRule(spec plan.Rule, sep string) (*Rule, error) {
	return newRule(spec, nil, row.Detached(row.Options{Format: row.Format{Sep: sep}}))
}

func newRule(spec plan.Rule, p *piece.Piece, table *row.Table) (r *Rule, err error) {
	r = &Rule{Rule: spec, rows: &table.Options}
	if r.keys, err = spec.Keys(table.Columns); err != nil {
		return nil, err
	}
	needed := 1
	switch r.Kind {
	case plan.ByRange:
		r.rule, err = r.ranges()
		needed = len(r.Values) + 1
	case plan.ByMatch:
		r.rule, err = r.matches()
		needed = len(r.Values) + 1
	case plan.ByTable:
		r.rule, needed, err = r.readTable()
	case plan.ByBalance:
		r.rule, err = r.balance(p)
	case plan.ByExpr:
		r.expression, err = newExpression(r, table.Columns)
	default:
		r.rule = route.Hashed{Hash: r.Hash, Buckets: r.Buckets}
	}
	switch {
	case err != nil:
		return nil, err
	case needed > route.MaxBuckets:
		return nil, problem.Usagef("the rule needs %d buckets, and the limit is %d", needed, route.MaxBuckets)
	case r.Buckets == 0:
		r.Buckets = needed
	case r.Buckets < needed && r.Buckets > 1:
		return nil, problem.Usagef("the rule needs %d buckets, but is given %d", needed, r.Buckets)
	}
	return r, nil
}

// needs returns what the rule asks of each row.
func (r *Rule) needs() row.Needs {
	needs := row.Needs{Most: key.ReaderMost(r.keys, r.rows)}
	if r.Key.IsList() && r.rows.Syntax != row.JSON || r.rows.Syntax == row.CSV {
		needs.Least, _ = key.Needs(r.keys)
	}
	if r.Key.IsList() && needs.Least > 1 || r.Kind == plan.PerKey {
		needs.Skip = row.SkipEmpty
	}
	// A spreadsheet's blank rows pass through the rules that have a bucket for any key, as they do through a sort.
	if r.rows.Syntax == row.CSV && (r.Kind == plan.PerKey || r.Kind == plan.ByExpr || r.Kind == plan.ByTable) {
		needs.Skip = row.SkipSeparators
	}
	if r.Kind == plan.ByExpr {
		needs.Most = row.MaxFields
	}
	return needs
}

// uses tells the guards what the rule makes of which columns.
func (r *Rule) uses() []guard.Column {
	columns := guard.Keys(r.keys)
	switch {
	case r.Kind == plan.ByExpr:
		for _, field := range r.expression.fields {
			columns = append(columns, guard.Column{Index: field})
		}
	case len(r.keys) > 1 || !r.keys[0].IsField():
	case r.Kind == plan.ByRange && !r.keys[0].HasFlags():
		columns = append(columns, guard.Column{Index: r.keys[0].Start.Field - 1, Role: guard.Ranged, Values: r.Values})
	case r.Kind == plan.ByMatch:
		columns = append(columns, guard.Column{Index: r.keys[0].Start.Field - 1, Role: guard.Listed, Values: r.Values})
	}
	return columns
}

func (r *Rule) ranges() (route.Rule, error) {
	k, asNumbers := r.keys[0], r.keys[0]
	asNumbers.Kind = key.Numeric
	encoded := make([]string, len(r.Values))
	for i, cut := range r.Values {
		switch bare, wrapped := unwrap(cut); {
		case k.Numeric() && !k.IsNumber([]byte(cut)):
			return nil, problem.Usagef("--range: the cut %s is not a number", problem.Quote(cut))
		case wrapped && !k.Numeric() && !r.rows.AsIs:
			err := problem.Usagef("--range: the cut %s has blanks or quotes around it", problem.Quote(cut))
			return nil, problem.Hint(err, "write %s, or --as-is to keep them", problem.Quote(bare))
		}
		encoded[i] = string(k.Append(nil, k.AsSorted([]byte(cut)), true))
	}
	rule, err := route.NewRanges(encoded)
	switch {
	case err == nil:
		return rule, nil
	case k.HasFlags() || slices.ContainsFunc(r.Values, func(cut string) bool { return !asNumbers.IsNumber([]byte(cut)) }):
		return nil, problem.Usagef("--range: %w", err)
	}
	return nil, problem.Hint(problem.Usagef("--range: compared as text, %w", err), "the n flag, as in -k1,1n, compares them as numbers")
}

func (r *Rule) matches() (route.Rule, error) {
	buckets := make(map[string]int32, len(r.Values))
	for i, listed := range r.Values {
		if _, twice := buckets[listed]; twice {
			return nil, problem.Usagef("--match: key %q is listed twice", listed)
		}
		buckets[listed] = int32(i)
	}
	return r.lookup(buckets, len(r.Values)), nil
}

// lookup returns the rule for listed keys. One that is listed as ' a' or '"a"' was probably meant for a, so a row
// with that key is bad, rather than one of the others.
func (r *Rule) lookup(buckets map[string]int32, others int) route.Rule {
	for listed := range buckets {
		if bare, wrapped := unwrap(listed); wrapped && !r.rows.AsIs {
			if _, isListed := buckets[bare]; !isListed {
				buckets[bare] = unwrapped
			}
		}
	}
	return &route.Lookup{Buckets: buckets, Others: int32(others)}
}

// unwrap returns a text without the blanks and quotes around it, if it has any, and something else too.
func unwrap(text string) (bare string, wrapped bool) {
	bare = strings.Trim(text, " ")
	if len(bare) > 2 && bare[0] == '"' && bare[len(bare)-1] == '"' {
		bare = bare[1 : len(bare)-1]
	}
	return bare, bare != text && bare != ""
}

// whyNoBucket explains what a lookup has given in place of a bucket.
func whyNoBucket(mark int32) error {
	if mark == unwrapped {
		return problem.Hint(errors.New("the rule lists it only with blanks or quotes around it"), "those count as part of a key; --as-is says that they are meant")
	}
	return problem.Hint(errors.New("not in the table"), "--default B sends such keys to bucket B")
}
