package agg

// The loops that fold a vector of inputs into one cell of their groups. On amd64, foldTogether first takes as many
// rows as it can, with neighbouring cells in the lanes of a vector register. BenchmarkTable times both.

import "github.com/millrace/millrace/internal/decimal"

// A lane says how a cell is folded: by a sum if it is 0, and else by the extremum on the side of its sign.
type lane int64

func (k partKind) lane() lane { return lane(bit(k == maximum)) - lane(bit(k == minimum)) }

// fold returns a cell with any input folded in, unless it is a sum that is or would be no Small.
func (l lane) fold(cell, input decimal.Small) (_ decimal.Small, fits bool) {
	switch {
	case l < 0:
		return cell.Min(input), true
	case l > 0:
		return cell.Max(input), true
	case !cell.IsNumber():
		return cell, false
	}
	return cell.Add(input)
}

// foldSum adds inputs to the cells of their groups, until one is of another scale or overflows. It returns
// how many it has added. With no call in it, the loop keeps all that it needs in registers. Like the next, it
// has no branch on a missing input or a new group, which would be mispredicted among many small groups.
func foldSum(cells []decimal.Small, width int, targets []uint32, inputs []decimal.Small) int {
	inputs = inputs[:len(targets)]
	for i, group := range targets {
		cell := &cells[int(group)*width]
		held, input := *cell, inputs[i]
		if input == decimal.None {
			input = held & decimal.None
		}
		if held == 0 {
			held = input & decimal.None
		}
		sum, ok := held.AddAlike(input)
		if !ok {
			return i
		}
		*cell = sum
	}
	return len(targets)
}

// foldExtreme is foldSum for minimums or, if flip has all bits set, maximums.
func foldExtreme(cells []decimal.Small, width int, targets []uint32, inputs []decimal.Small, flip decimal.Small) int {
	inputs = inputs[:len(targets)]
	for i, group := range targets {
		cell := &cells[int(group)*width]
		held, input := *cell, inputs[i]
		if held == decimal.None {
			held = input
		}
		if input == decimal.None {
			input = held
		}
		if !held.Alike(input) {
			return i
		}
		*cell = min(held^flip, input^flip) ^ flip
	}
	return len(targets)
}
