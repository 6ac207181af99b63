//go:build !amd64

package frequent

import "github.com/millrace/millrace/internal/scan"

func (s *slots) take(text []byte, keys []scan.Span) []scan.Span { return s.takePortable(text, keys) }
