//go:build !amd64

package bunzip

func (*decoder) takeCommon(_ *codeTable, left int) int { return left }
