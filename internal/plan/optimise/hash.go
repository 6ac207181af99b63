package optimise

import (
	"slices"

	"github.com/millrace/millrace/internal/format/row"
	"github.com/millrace/millrace/internal/key"
	"github.com/millrace/millrace/internal/plan"
)

// hashInPlaceOfSort turns a sort and a reduce by the same key into a hash aggregate, which sorts only the groups.
// The key must have no flags: under n, the rows of 1 and 01 would tie, and so be mixed.
func hashInPlaceOfSort(a, b piece) plan.Plan {
	sort := onlySorts(a)
	group, ok := plan.Only[*plan.Aggregate](b.Plan)
	if sort == nil || !ok || group.Total || group.Partial || !passesRows(a, b) || showsTypesOf(a, b) {
		return nil
	}
	columns := row.Named(b.read().Names)
	_, sorted, err := sort.Keys(columns, b.read().Format)
	if err != nil {
		return nil
	}
	grouped, err := group.Key.Resolve(columns)
	if err != nil || !slices.EqualFunc(sorted, grouped, func(s, g key.Key) bool {
		return s.Start == g.Start && s.End == g.End && !s.HasFlags() && !g.HasFlags()
	}) {
		return nil
	}
	group.Order, group.Times = plan.ByKey, sort.Key.IsList()
	return withoutSort(a, b)
}
