package prefault

// Stack grows the stack of a goroutine that has just started, in one step. Otherwise it would be copied at each doubling,
// and each copy reads the tables of all the functions on it, whose pages are yet to be mapped.
//
//go:noinline
func Stack() {
	if never {
		var frame [12 << 10]byte
		use(frame[:])
	}
}

// never keeps the frame from being cleared, and so touched.
var never bool

//go:noinline
func use([]byte) {}
