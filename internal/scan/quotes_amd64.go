package scan

// classifyVector returns how many words it has done.
func (q *Quotes) classifyVector(lines []byte, sep, end byte) int {
	words := len(lines) / chunk
	if words == 0 || !HasAVX2 {
		return 0
	}
	classifyAVX2(q, &lines[0], words, sep, end)
	return words
}

func (q *Quotes) resolve() {
	if len(q.After) == 0 || !HasAVX2 {
		q.resolvePortable()
		return
	}
	resolveAVX2(q)
}

//go:noescape
func classifyAVX2(q *Quotes, lines *byte, words int, sep, end byte)

//go:noescape
func resolveAVX2(q *Quotes)
