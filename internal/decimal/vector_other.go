//go:build !amd64

package decimal

func addLeading(_, _, _ *Vector, _ int64, _ []uint8) int { return 0 }

func rootsLeading(_, _ []Small, _ []uint8) int { return 0 }

func compareLeading(*[len(Vector{})]bool, *Vector, *Vector, Outcome, []uint8) int { return 0 }

func extremesLeading(_, _, _ *Vector, _ int64, _ []uint8) int { return 0 }

func (operation) inFloats(_, _, _ *Vector, rows []uint8, _ *[len(Vector{})]uint8) []uint8 {
	return rows
}
