package frequent

import (
	"golang.org/x/sys/cpu"

	"github.com/millrace/millrace/internal/scan"
)

var hasAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasBMI2

func (s *slots) take(text []byte, keys []scan.Span) []scan.Span {
	if !hasAVX2 || len(keys) == 0 {
		return s.takePortable(text, keys)
	}
	_, _ = text[:keys[len(keys)-1].Start+8], s.missed[len(keys)-1] // the last that are touched
	return keys[:takeAVX2(s, text, keys)]
}

//go:noescape
func takeAVX2(s *slots, text []byte, keys []scan.Span) (left int)
