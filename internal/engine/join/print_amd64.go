package join

import "github.com/millrace/millrace/internal/scan"

// printShort is printShortPortable in half the instructions.
//
//go:noescape
func printShort(lines, data []byte, texts []scan.Span, heads []int64, shape *Shape) (size, done int)
