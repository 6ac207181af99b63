package parquet

import (
	"encoding/binary"
	"math/rand/v2"
)

const (
	longestCode = 7
	codeBits    = 12
	mostCodes   = 1 << codeBits / 4
)

// A codeTable numbers short texts. Each is one word, whose last byte has its size and its mark. A free slot is 0, as missing is.
type codeTable struct {
	words   [1 << codeBits]uint64
	numbers [1 << codeBits]uint32
}

// codeFactor differs in each run, so that no input always collides.
var codeFactor = rand.Uint64() | 1

var codeMasks = [8]uint64{0, 1<<8 - 1, 1<<16 - 1, 1<<24 - 1, 1<<32 - 1, 1<<40 - 1, 1<<48 - 1, 1<<56 - 1}

func codeWord(data []byte, size uint32) uint64 {
	return binary.LittleEndian.Uint64(data)&codeMasks[size&longestCode] | uint64(size>>24|size)<<56
}

// find sets the numbers of some texts, up to the first that it lacks. It returns how many, and their bytes.
func (t *codeTable) find(numbers []uint32, data []byte, sizes []uint32) (found, used int) {
	numbers, factor := numbers[:len(sizes)], codeFactor
	for at, size := range sizes {
		if size&sizeMask > longestCode || size == missing {
			return at, used
		}
		word := codeWord(data[used:used+8:used+8], size)
		slot := word * factor >> (64 - codeBits)
		for t.words[slot] != word {
			if t.words[slot] == 0 {
				return at, used
			}
			slot = (slot + 1) % (1 << codeBits)
		}
		numbers[at], used = t.numbers[slot], used+int(size&longestCode)
	}
	return len(sizes), used
}

// add gives a number to the text that data starts with.
func (t *codeTable) add(data []byte, size uint32, number int) {
	word := codeWord(data[:8], size)
	slot := word * codeFactor >> (64 - codeBits)
	for t.words[slot] != 0 {
		slot = (slot + 1) % (1 << codeBits)
	}
	t.words[slot], t.numbers[slot] = word, uint32(number)
}
