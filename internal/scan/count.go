package scan

import "bytes"

// Count returns how many times data holds a, and whether it holds b. One pass does both, which tells where
// data is not in the nearest cache. See BenchmarkCount.
func Count(data []byte, a, b byte) (as int, hasB bool) { return count(data, a, b, b) }

// CountEither is Count for whether data holds b or c.
func CountEither(data []byte, a, b, c byte) (as int, hasEither bool) { return count(data, a, b, c) }

func countPortable(data []byte, a, b, c byte) (int, bool) {
	return bytes.Count(data, []byte{a}), bytes.IndexByte(data, b) >= 0 || c != b && bytes.IndexByte(data, c) >= 0
}
