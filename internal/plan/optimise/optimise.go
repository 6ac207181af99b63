// Package optimise rewrites a plan into one that prints the same bytes with less work.
//
// It is a short list of rules, each in a file of its own, and each right by itself. A rule sees one straight line of
// nodes, and is then given the plans that feed them. What a rule cannot prove, as when the names of a file's columns
// are not known, it leaves alone.
package optimise

import (
	"slices"

	"github.com/millrace/millrace/internal/plan"
)

// A rule returns the plan that it makes of one, whose nodes it may change.
type rule struct {
	name    string
	rewrite func(plan.Plan) plan.Plan
}

// HandOver is the rule that makes one piece of two, which a job can apply only once it has cut the plan.
const HandOver = "handover"

// The rules, in the order in which they are tried.
var rules = []rule{
	{"cat", inPairs[*plan.Copy](readInPlaceOfCat)},
	{"chain", inPairs[*plan.Program](chainPrograms)},
	{"tally", inPairs[*plan.Uniq](countRepeats)},
	{"unique", dropRepeatsFirst},
	{"top", inPairs[*plan.Head](keepTop)},
	{"unsort", inPairs[*plan.Sort](dropUnusedSort)},
	{"once", inPairs[*plan.Program](runOncePerLine)},
	{"hash", inPairs[*plan.Sort](hashInPlaceOfSort)},
	{"filter", filterEarly},
	{HandOver, inPairs[plan.Step](handOver)},
	{"prune", leaveOutColumns},
}

// Rules returns the names of the rules.
func Rules() (names []string) {
	for _, r := range rules {
		names = append(names, r.name)
	}
	return names
}

// Plan rewrites p, which must not be used again, by all rules but the named ones.
func Plan(p plan.Plan, without ...string) plan.Plan {
	for _, r := range rules {
		if !slices.Contains(without, r.name) {
			p = r.everywhere(p)
		}
	}
	return p
}

func (r rule) everywhere(p plan.Plan) plan.Plan {
	p = r.rewrite(p)
	for _, node := range p {
		for _, side := range plan.Sides(node) {
			*side = r.everywhere(*side)
		}
	}
	return p
}
