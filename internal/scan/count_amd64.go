package scan

// countStep is how many bytes the kernels take at a time.
const countStep = 4 * chunk

func count(data []byte, a, b, c byte) (int, bool) {
	whole := len(data) &^ (countStep - 1)
	if whole == 0 || !HasAVX2 {
		return countPortable(data, a, b, c)
	}
	kernel := countAVX2
	if hasAVX512BW {
		kernel = countAVX512BW
	}
	as, has := kernel(data[:whole], a, b, c)
	more, tailHas := countPortable(data[whole:], a, b, c)
	return as + more, has || tailHas
}

//go:noescape
func countAVX2(data []byte, a, b, c byte) (as int, has bool)

//go:noescape
func countAVX512BW(data []byte, a, b, c byte) (as int, has bool)
