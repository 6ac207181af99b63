// Package agg computes aggregates, such as sums and medians, for each key. It takes batches, and gives its results
// as batches to an Encoder, whose bytes it keeps in order.
//
// A Plan breaks the aggregates into the parts that must be kept for a key: mean needs a count and a sum,
// and shares that sum with the aggregate sum. A batch then goes through three tight loops:
//
//  1. The keys are cut out, and the values parsed into one vector for each part (read.go, key.go, vectors.go).
//  2. Each row gets the number of its group: by hashing in a Table (table.go), or by comparing it with
//     the row before in Runs (runs.go).
//  3. Each vector is folded into one word of those groups, called a cell (store.go).
//
// Whatever does not fit in a cell, such as a huge number or the values behind a median, is only written
// down beside its group, as a note (notes.go). To give its results (results.go), such a group is loaded into a
// group, which can hold anything, and spills to disk if it must (group.go). The parts of a group are in total.go,
// quantile.go, texts.go, pick.go, sketch.go and histogram.go. A Table keeps different values apart (distinct.go). A combiner gives them as a partial result (partial.go).
//
// Three things are built on those steps. A Merger joins the groups that lie across blocks (merge.go). A window gives
// results for every row (window.go, and neighbours.go for previous, next and rank). A TableSet is the tables of
// all workers (shard_set.go): it spares sorted keys the hashing (sequence.go), parts millions of keys first (shard.go),
// and otherwise unites the tables (union.go).
package agg

import (
	"maps"
	"slices"
	"strings"

	"github.com/millrace/millrace/internal/decimal"
	"github.com/millrace/millrace/internal/problem"
)

// Aggregate is one result to give for each key.
type Aggregate struct {
	Name string // sum, p99.9, ...
	// Field is what follows the colon, and is empty for the one field after the key. A Plan takes only a field's
	// number or, for an aggregate that Relates, two with a colon between them.
	Field string
	Label string // the name of its column in the output, if the user chose one
}

// String returns the aggregate as it is written on a command line.
func (a Aggregate) String() string {
	word := a.Name
	if a.Label != "" {
		word = a.Label + "=" + word
	}
	if a.Field != "" {
		word += ":" + a.Field
	}
	return word
}

// partKind is something that a group keeps about one field. The predicates below rely on the order.
type partKind uint8

const (
	// Totals, which are one number each.
	rowCount     partKind = iota
	presentCount          // values that are not missing
	numberCount
	numberSum
	squareSum
	productSum // with the column's partner
	minimum
	maximum

	// Numbers, for quantiles.
	allNumbers
	roundedNumbers

	// Texts, in any order.
	distinctTexts
	countedTexts
	hashedTexts
	leastText
	greatestText

	// Texts, by their place in the input.
	firstText
	lastText
	allTexts
)

func (k partKind) isTotal() bool       { return k < allNumbers }
func (k partKind) isSum() bool         { return k < minimum }
func (k partKind) isCount() bool       { return k <= numberCount }
func (k partKind) isExtremum() bool    { return k == minimum || k == maximum }
func (k partKind) readsNumber() bool   { return k >= numberCount && !k.isText() }
func (k partKind) isText() bool        { return k >= distinctTexts }
func (k partKind) isExtremeText() bool { return k == leastText || k == greatestText }
func (k partKind) isPick() bool        { return k >= leastText && k <= lastText }
func (k partKind) needsOrder() bool    { return k >= firstText }

// method says how an aggregate is computed: from which parts, and by what.
type method struct {
	parts   []partKind
	partner []partKind // those of a second field, which follow
	result  func(g *group, dst []byte, o *output) []byte
	// quick, if set, is result for many groups that are only cells, stride of them each. It leaves None where it fails.
	quick func(results, cells []decimal.Small, stride int, o *output)
	text  bool // the result is made of the input's texts, and is no computed number
	whole bool // it is a count, which is never rounded

	relation relation // if set, it has no parts, and neighbours gives the result
}

var (
	moments     = []partKind{numberCount, numberSum, squareSum}
	countValues = method{parts: []partKind{presentCount}, result: (*group).appendTotal, quick: totalsOf, whole: true}
)

var methods = map[string]method{
	"count":    {parts: []partKind{rowCount}, result: (*group).appendTotal, quick: totalsOf, whole: true},
	"present":  countValues,
	"sum":      {parts: []partKind{numberSum}, result: (*group).appendTotal, quick: totalsOf},
	"min":      {parts: []partKind{minimum}, result: (*group).appendTotal, quick: totalsOf},
	"max":      {parts: []partKind{maximum}, result: (*group).appendTotal, quick: totalsOf},
	"mean":     {parts: moments[:2], result: (*group).appendMean, quick: meansOf},
	"var":      {parts: moments, result: (*group).appendVariance},
	"stdev":    {parts: moments, result: (*group).appendDeviation},
	"corr":     {parts: moments, partner: []partKind{numberSum, squareSum, productSum}, result: (*group).appendCorrelation},
	"median":   {parts: []partKind{allNumbers}, result: (*group).appendQuantile},
	"distinct": {parts: []partKind{distinctTexts}, result: (*group).appendDistinct},
	"mode":     {parts: []partKind{countedTexts}, result: (*group).appendMode, text: true},
	"set":      {parts: []partKind{distinctTexts}, result: (*group).appendTexts, text: true},
	"list":     {parts: []partKind{allTexts}, result: (*group).appendTexts, text: true},
	"least":    {parts: []partKind{leastText}, result: (*group).appendPick, text: true},
	"greatest": {parts: []partKind{greatestText}, result: (*group).appendPick, text: true},
	"first":    {parts: []partKind{firstText}, result: (*group).appendPick, text: true},
	"last":     {parts: []partKind{lastText}, result: (*group).appendPick, text: true},
	"previous": {relation: previousRow},
	"next":     {relation: nextRow},
	"rank":     {relation: rankOfRow},
}

// sketches are the methods that Config.Approx puts in place of exact ones.
var sketches = map[string]method{
	"median":   {parts: []partKind{roundedNumbers}, result: (*group).appendQuantile},
	"distinct": {parts: []partKind{hashedTexts}, result: (*group).appendDistinct},
}

// Names lists the aggregates for messages and help.
const Names = "sum, count, present, min, max, mean, var, stdev, corr, median, p0 to p100, distinct, mode, set, " +
	"least, greatest, first, last, list, previous, next, rank"

// isPercentile reports whether name is p0 to p100, with up to 30 decimals.
func isPercentile(name string) bool {
	percent, found := strings.CutPrefix(name, "p")
	whole, decimals, hasPoint := strings.Cut(percent, ".")
	if !found || whole == "" || strings.Trim(whole+decimals, "0123456789") != "" || hasPoint && (decimals == "" || len(decimals) > 30) {
		return false
	}
	return len(whole) <= 2 || whole == "100" && strings.Trim(decimals, "0") == ""
}

// family returns the name under which methods and sketches hold the aggregate.
func (a Aggregate) family() string {
	if isPercentile(a.Name) {
		return "median"
	}
	return a.Name
}

// share returns which quantile a is, from 0 to 1, or nil if it is none; and the same as a Small, or None.
func (a Aggregate) share() (*decimal.Number, decimal.Small) {
	percent := strings.TrimPrefix(a.Name, "p")
	if a.Name == "median" {
		percent = "50"
	}
	literal, err := decimal.Parse([]byte(percent+"e-2"), '.', decimal.MaxDigits)
	if err != nil {
		return nil, decimal.None
	}
	small, fits := literal.Small()
	if !fits {
		small = decimal.None
	}
	return new(decimal.Calc).SetLiteral(new(decimal.Number), &literal), small
}

// NeedsOrder reports whether the result depends on the order of the input. All others can be combined.
func (a Aggregate) NeedsOrder() bool {
	return a.IsOfRow() || slices.ContainsFunc(methods[a.family()].parts, partKind.needsOrder)
}

// IsOfRow reports whether the result belongs to one row among its neighbours, and so needs the mode Running.
func (a Aggregate) IsOfRow() bool { return methods[a.family()].relation != unrelated }

// NeedsAllValues reports whether each result takes a pass over the group's values, which Running cannot afford without a Window.
func (a Aggregate) NeedsAllValues() bool {
	return a.family() == "median" || a.Name == "mode" || a.IsList()
}

// IsList reports whether the result is many values, joined.
func (a Aggregate) IsList() bool { return a.Name == "set" || a.Name == "list" }

// Relates reports whether the aggregate reads two fields.
func (a Aggregate) Relates() bool { return methods[a.family()].partner != nil }

// Known reports whether there is an aggregate of this name.
func (a Aggregate) Known() bool {
	_, known := methods[a.family()]
	return known
}

// Parse reads [NAME=]AGG[:FIELD]. After an error, the result still holds the pieces of the word.
func Parse(word string) (Aggregate, error) {
	head, field, hasField := strings.Cut(word, ":")
	a := Aggregate{Name: head, Field: field}
	if at := strings.LastIndexByte(head, '='); at > 0 {
		a.Label, a.Name = head[:at], head[at+1:]
	}
	switch {
	case !a.Known():
		err := problem.Suggest(problem.Usagef("unknown aggregate %s", problem.Quote(a.Name)), a.Name, slices.Sorted(maps.Keys(methods)))
		return a, problem.Hint(err, "the aggregates are %s", Names)
	case a.Relates() && !strings.Contains(strings.Trim(field, ":"), ":"):
		return a, problem.Usagef("%s needs two fields, as in %s:2:3", word, a.Name)
	case hasField && field == "":
		return a, problem.Usagef("%s needs a field after the colon, as in %s:2", word, a.Name)
	}
	return a, nil
}

// ParseList reads aggregates joined by commas. After one that has a field, a word that is no aggregate is a further field.
func ParseList(list string) ([]Aggregate, error) {
	var aggregates []Aggregate
	for word := range strings.SplitSeq(list, ",") {
		a, err := Parse(word)
		if last := len(aggregates) - 1; !a.Known() && a.Field == "" && last >= 0 && aggregates[last].Field != "" {
			aggregates[last].Field += "," + word
			continue
		}
		if err != nil {
			return nil, err
		}
		aggregates = append(aggregates, a)
	}
	return aggregates, nil
}
