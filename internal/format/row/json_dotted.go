package row

// A member's name may hold dots, as log.level does. Where a row has no such path, the path means that member.
// The cutter notices such a name on its way, and only then is the line searched again for the paths that it lacks.

import (
	"bytes"

	"github.com/millrace/millrace/internal/format/rawjson"
)

// spansSteps reports whether a member's name may be several steps from s on, joined by dots.
func (s *step) spansSteps(name []byte) bool {
	first, _, dotted := bytes.Cut(name, []byte("."))
	if !dotted {
		return false
	}
	next := s.named(first)
	return next != nil && len(next.next) > 0
}

// findDotted looks for the absent fields of the valid line whose object lies from open to end.
func (c *jsonCutter) findDotted(open, end int) (ok bool) {
	for field, path := range c.wanted {
		if len(path) < 2 || c.batch.ends[c.first+field] != absent {
			continue
		}
		found := rawjson.Seek(c.data[open:end], path)
		if found != nil && c.value(cap(c.data)-cap(found), &step{field: field}, 1) == invalid {
			return false
		}
	}
	return true
}
