package row

import (
	"github.com/millrace/millrace/internal/scan"
)

// followPlain is the loop of follow for as long as the shapes are plain and the values are the usual ones: strings
// with no escapes, numbers with no exponent, true, false, null, and lists of such strings. It returns the shape
// that it stopped at and where its text would start, or nil and what follow returns. Given a run, it goes on with
// the next lines, and notes in it each that it has finished. See BenchmarkJSON.
//
//go:noescape
func followPlain(s *shape, data []byte, marks scan.Bitmap, pos int, before, ends []uint32, run *lineRun) (stop *shape, at int)

// cutUsual is logCutter.cutAny for a line whose fields are parted by one space each, and have no quotes, backslashes or
// inner brackets but those that enclose them. It cuts as many fields as there is room for, and returns their count and
// the start of the next line. For any other line the count is 0. See BenchmarkLog.
//
//go:noescape
func cutUsual(data []byte, pos int, before, ends []uint32) (count, next int)
