package exec

// The nodes that hold rows share the memory equally, but for those that are known to need less, like a join with a
// table of nations. What those leave goes to the others. A share that proves too small only means more use of the disk.
//
// A sort or an aggregate takes nothing before its first row comes. By then some nodes before it have ended, such as those that
// fed another sort, or the second table of a join. So it takes over the share of one of those.

import (
	"cmp"
	"math"
	"slices"

	"github.com/millrace/millrace/internal/engine/join"
	"github.com/millrace/millrace/internal/plan"
)

const (
	unknown = math.MaxInt64 >> 8
	// buffers is what a worker takes, as a rule, beside what its node holds.
	buffers = 2 << 20
	// leastNeed and overhead turn the size of some text into the memory that is enough to hold it in any way.
	leastNeed, overhead = 8 << 20, 6
)

// shares has the memory of each node that holds rows.
type shares map[plan.Node]int64

// share divides the machine among the pieces of a plan. It returns what each may use, and the shares of the memory.
// The buffers of one tool lie outside -S, so those of the further pieces come out of it.
func share(env Env, p plan.Plan) (Env, shares) {
	var pieces int64
	for node := range p.All() {
		if _, ends := node.(*plan.Write); ends {
			pieces++
		}
	}
	if pieces == 1 {
		return env, nil
	}
	env.Workers = int(max(min(int64(env.Workers), (32<<20+env.Memory/4)/(pieces*buffers)), 1))
	left := env.Memory - min((pieces-1)*int64(env.Workers)*buffers, env.Memory/4)

	n := needs{slots: map[plan.Node]*slot{}}
	n.note(p)
	slices.SortStableFunc(n.all, func(a, b *slot) int { return cmp.Compare(a.size, b.size) })
	for i, each := range n.all {
		if equal := max(left/int64(len(n.all)-i), 1); each.size > equal || i == len(n.all)-1 {
			each.size = equal
		}
		left -= each.size
	}
	s := shares{}
	for node, each := range n.slots {
		s[node] = each.size
	}
	return env, s
}

// A slot is memory that some nodes use in turn.
type slot struct{ size int64 }

// needs has a slot for each holder, of the size that may be needed.
type needs struct {
	slots map[plan.Node]*slot
	all   []*slot
}

// A flow is what is known of a plan while it prints.
type flow struct {
	size       int64   // a guess of the most that it prints
	busy, idle []*slot // those that are free once it has ended, and those that are free already
}

// note notes how much each holder in a plan may need.
func (n *needs) note(p plan.Plan) flow {
	f := flow{size: unknown}
	for _, node := range p {
		held := f.size
		switch node := node.(type) {
		case *plan.Scan:
			f = n.read(node, f)
		case *plan.Join:
			right := n.read(&node.Right, flow{size: f.size})
			if held, f.size = right.size, min(f.size+right.size, unknown); !node.Sorted && node.Kind != join.AsOf {
				f.idle = slices.Concat(f.idle, right.idle, right.busy)
			}
		case *plan.Sort:
			if node.Top > 0 && !node.Per.IsList() {
				const longRow = 1 << 10
				f.size = min(f.size, int64(min(node.Top, math.MaxInt32))*longRow)
				held = f.size
			}
		case *plan.Limit, *plan.Head: // nobody waits for what they cut short
			f.busy = nil
		case *plan.Explode, *plan.Tokenize:
			f.size = unknown
		case *plan.Copy, *plan.Program:
			for _, side := range plan.Sides(node) {
				n.note(*side)
			}
			f = flow{size: unknown}
		}
		if holder, ok := node.(plan.Holder); ok && holder.Holds() {
			n.place(node, leastNeed+overhead*held, &f)
		}
	}
	return f
}

func (n *needs) place(node plan.Node, size int64, f *flow) {
	own, waits := new(slot), readsAllFirst(node)
	if waits && len(f.idle) > 0 {
		own = slices.MaxFunc(f.idle, func(a, b *slot) int { return cmp.Compare(a.size, b.size) })
		f.idle = slices.DeleteFunc(f.idle, func(s *slot) bool { return s == own })
	} else {
		n.all = append(n.all, own)
	}
	if waits {
		f.idle, f.busy = append(f.idle, f.busy...), nil
	}
	own.size, n.slots[node], f.busy = max(own.size, size), own, append(f.busy, own)
}

// readsAllFirst reports whether a node prints no row before its input has ended.
func readsAllFirst(node plan.Node) bool {
	switch node := node.(type) {
	case *plan.Sort:
		return node.Mode == plan.Sorting
	case *plan.Aggregate:
		return node.Order.SortsAll() || node.Total
	case *plan.Window:
		return node.Order.SortsAll() && !node.Running
	}
	return false
}

func (n *needs) read(scan *plan.Scan, piped flow) flow {
	switch {
	case scan.From != nil:
		return n.note(scan.From)
	case scan.Size > 0:
		return flow{size: scan.Size}
	case scan.IsPiped():
		return piped
	}
	return flow{size: unknown}
}

// of returns the memory of a piece.
func (s shares) of(piece plan.Plan, otherwise int64) int64 {
	for _, node := range piece {
		if memory, holds := s[node]; holds {
			return memory
		}
	}
	return otherwise
}
