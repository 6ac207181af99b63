//go:build !amd64

package bunzip

var hasVectors = false

func (*decoder) takeCommon(_ *codeTable, left int) int { return left }
