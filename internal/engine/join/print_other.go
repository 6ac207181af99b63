//go:build !amd64

package join

import "github.com/millrace/millrace/internal/scan"

func printShort(lines, data []byte, texts []scan.Span, heads []int64, shape *Shape) (size, done int) {
	return printShortPortable(lines, data, texts, heads, shape)
}
