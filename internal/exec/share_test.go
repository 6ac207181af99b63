package exec

import (
	"testing"

	"github.com/millrace/millrace/internal/plan"
)

func TestNodesThatNeverOverlapShareMemory(t *testing.T) {
	pieces := func(nodes ...plan.Node) (p plan.Plan) {
		for _, node := range nodes {
			p = append(p, new(plan.Scan), node, new(plan.Write))
		}
		return p
	}
	sort := func() plan.Node { return &plan.Sort{Mode: plan.Sorting} }
	join := func(right ...plan.Node) plan.Node { return &plan.Join{Right: plan.Scan{From: pieces(right...)}} }
	for name, c := range map[string]struct {
		plan  plan.Plan
		slots int64
	}{
		"a sort fills while the last one prints":       {pieces(sort(), sort()), 2},
		"but after the one before that has ended":      {pieces(sort(), sort(), sort(), sort()), 2},
		"unless a head has left that running":          {pieces(sort(), &plan.Head{N: 1}, sort(), sort()), 3},
		"joins fill from the start":                    {pieces(sort(), sort(), join(), join()), 4},
		"a join prints after its other side has ended": {pieces(join(sort()), sort()), 2},
	} {
		const memory = 1 << 40 // beside which buffers are nothing
		_, shares := share(Env{Memory: memory, Workers: 1}, c.plan)
		for node, size := range shares {
			if size > memory/c.slots || size < memory/c.slots-1<<30 {
				t.Errorf("%s: %v has %d bytes, and should have one part in %d", name, node, size, c.slots)
			}
		}
	}
}
