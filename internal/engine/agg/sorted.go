package agg

import (
	"slices"

	"github.com/millrace/millrace/internal/decimal"
)

// sortedNumbers are those of a sliding window, in order.
type sortedNumbers struct {
	numbers []decimal.Small
	alike   int // how many of the latest have had one scale
	latest  decimal.Small
}

// fewNumbers is how many it is quicker to pass over than to search, where half the branches are mispredicted.
const fewNumbers = 32

// slide sets a quantile of the window that ends at each of the inputs from first on. It returns how many of those fit.
func (s *sortedNumbers) slide(results []decimal.Small, width int, inputs []decimal.Small, first, window int, share decimal.Small) int {
	count, at, fits := 0, smallPlace{}, true
	for i := first; i < len(inputs); i++ {
		leaving, entering := decimal.None, inputs[i]
		if i >= window {
			leaving = inputs[i-window]
		}
		if s.alike++; !entering.Alike(s.latest) {
			s.alike, s.latest = 0, entering
		}
		if s.alike >= window && len(s.numbers) == window && window <= fewNumbers {
			exchange(s.numbers, leaving, entering)
		} else {
			s.numbers = insertSorted(deleteSorted(s.numbers, leaving), entering)
		}
		if len(s.numbers) != count {
			count = len(s.numbers)
			at, fits = placeOf(int64(max(count, 1)), share)
		}
		result := decimal.None
		if fits && count > 0 {
			if result = s.numbers[at.rank]; at.between {
				result, fits = at.interpolate(result, s.numbers[at.rank+1])
			}
		}
		if !fits {
			return i - first
		}
		results[(i-first)*width] = result
	}
	return len(inputs) - first
}

// exchange replaces one of some sorted numbers that are all alike, with no branch.
func exchange(numbers []decimal.Small, leaving, entering decimal.Small) {
	last := len(numbers) - 1
	for i, here := range numbers[:last] {
		if next := numbers[i+1]; here >= leaving {
			here = next
		}
		numbers[i], entering = min(here, entering), max(here, entering)
	}
	numbers[last] = entering
}

// insertSorted and deleteSorted pass over None.
func insertSorted(numbers []decimal.Small, n decimal.Small) []decimal.Small {
	if n == decimal.None {
		return numbers
	}
	at, _ := slices.BinarySearchFunc(numbers, n, decimal.Small.Cmp)
	return slices.Insert(numbers, at, n)
}

func deleteSorted(numbers []decimal.Small, n decimal.Small) []decimal.Small {
	if n == decimal.None {
		return numbers
	}
	at, _ := slices.BinarySearchFunc(numbers, n, decimal.Small.Cmp)
	for numbers[at] != n && at+1 < len(numbers) && numbers[at+1].Cmp(n) == 0 { // its equals may have other scales
		at++
	}
	return slices.Delete(numbers, at, at+1)
}
