package scan

import "unsafe"

// interleaveVector returns the first row that it has not done.
func interleaveVector(dst []byte, parts []Part, from, to int, ends []int) ([]byte, int) {
	if !HasAVX2 || len(parts) == 0 || cap(dst) < Short {
		return dst, from
	}
	if n := len(parts); ends == nil && n <= 2 && parts[0].isPlain() && parts[n-1].isPlain() && cap(dst) >= widestPair && to-from > 1 {
		second, step := parts[n-1], 1
		if n == 1 { // each row makes a pair with the next
			second.Spans, step = second.Spans[1:], 2
		}
		size, next := interleavePairsAVX2(dst, &parts[0], &second, from, to-(to-from)%step, step*int(unsafe.Sizeof(Span{})))
		if dst, from = dst[:size], next; from == to {
			return dst, to
		}
	}
	size, next := interleaveAVX2(dst, parts, from, to, ends)
	return dst[:size], next
}

//go:noescape
func interleaveAVX2(dst []byte, parts []Part, from, to int, ends []int) (size, next int)

// widestPair is the most that interleavePairsAVX2 writes for a row.
const widestPair = 2 * (Short + 1)

func (p *Part) isPlain() bool { return len(p.After) == 1 && cap(p.Data) >= Short }

// interleavePairsAVX2 is for the commonest rows, a key and a value with one byte after each. With all that it needs in
// registers it takes half the instructions. It stops at a text of over Short bytes.
//
//go:noescape
func interleavePairsAVX2(dst []byte, first, second *Part, from, to, step int) (size, next int)
