package decimal

// RunningTotals sets each total but the first, which is 0, to the sum of the numbers before it. The totals have no scale,
// which is returned: the difference of two with that added is a Small. It fails unless the numbers are alike, none
// is None, and all are far from overflowing.
func RunningTotals(totals, numbers []Small) (scale Small, ok bool) {
	const most = 1 << 46 // of which a word holds 2^16
	if len(numbers) == 0 || len(numbers) > 1<<15 {
		return 0, false
	}
	scale, totals[0], totals = numbers[0]&scaleMask, 0, totals[1:][:len(numbers)]
	var total, seen Small
	for i, n := range numbers {
		n -= scale
		total += n
		totals[i], seen = total, seen|(n+most)
	}
	return scale, scale != None && seen&^(2*most-One) == 0
}
