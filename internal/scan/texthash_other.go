//go:build !amd64

package scan

func fillTextHashes(hashes []int32, data []byte, spans []Span) {
	fillTextHashesPortable(hashes, data, spans)
}
