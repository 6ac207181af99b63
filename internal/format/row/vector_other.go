//go:build !amd64

package row

import "github.com/millrace/millrace/internal/scan"

func followPlain(s *shape, _ []byte, _ scan.Bitmap, pos int, _, _ []uint32, _ *lineRun) (stop *shape, at int) {
	return s, pos
}

func cutUsual([]byte, int, []uint32, []uint32) (count, next int) { return 0, 0 }
