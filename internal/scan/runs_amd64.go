package scan

func findEdges(batch *runBatch, edges int, marks Bitmap, word int) (total, nextWord int) {
	if HasAVX2 {
		return findEdgesAVX2(batch, edges, marks, word)
	}
	return findEdgesPortable(batch, edges, marks, word)
}

//go:noescape
func findEdgesAVX2(batch *runBatch, edges int, marks Bitmap, word int) (total, nextWord int)
