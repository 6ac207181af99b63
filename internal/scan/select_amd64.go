package scan

func fillRangeVector(numbers []uint32, first uint32) (done int) {
	if done = len(numbers) &^ 7; done == 0 || !HasAVX2 {
		return 0
	}
	fillRangeAVX2(numbers[:done], first)
	return done
}

func highestVector(numbers []uint32) (done int, highest uint32) {
	if done = len(numbers) &^ 7; done == 0 || !HasAVX2 {
		return 0, 0
	}
	return done, highestAVX2(numbers[:done])
}

//go:noescape
func fillRangeAVX2(numbers []uint32, first uint32)

//go:noescape
func highestAVX2(numbers []uint32) uint32
