//go:build !amd64

package scan

func (*Quotes) classifyVector([]byte, byte, byte) int { return 0 }

func (q *Quotes) resolve() { q.resolvePortable() }
