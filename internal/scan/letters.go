package scan

// CountLetters adds to counts how often each of a to z, in either case, occurs in data.
func CountLetters(counts *[26]uint64, data []byte) {
	countLetters(counts, data)
}

func countLettersPortable(counts *[26]uint64, data []byte) {
	// Four tables, so that a repeated byte does not wait for its own last count.
	var seen [4][256]uint64
	for ; len(data) >= 4; data = data[4:] {
		seen[0][data[0]]++
		seen[1][data[1]]++
		seen[2][data[2]]++
		seen[3][data[3]]++
	}
	for _, b := range data {
		seen[0][b]++
	}
	for i := range counts {
		for t := range seen {
			counts[i] += seen[t]['a'+i] + seen[t]['A'+i]
		}
	}
}
