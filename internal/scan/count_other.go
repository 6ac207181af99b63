//go:build !amd64

package scan

func count(data []byte, a, b, c byte) (int, bool) { return countPortable(data, a, b, c) }
