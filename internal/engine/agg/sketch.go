package agg

// A sketch is a part that stands for any number of values in bounded memory, at the price of a small error.
//
// Each sketch here depends only on which values it was given, and not on their order or on how sketches
// were merged. Both are part of the stored format of partial results, down to the hash and the rounding,
// which is why they are written out here and do not follow the releases of a library.

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"math"
	"math/bits"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/millrace/millrace/internal/decimal"
	"github.com/millrace/millrace/internal/scan"
)

// sketchVersion opens each sketch in a partial result.
const sketchVersion = "v1"

// hashSketch estimates how many different texts there are. It holds their hashes while those are few, and
// is then exact. Past that it is a HyperLogLog: the first bits of a hash choose a register, which keeps the
// longest run of leading zeros that the other bits have had.
type hashSketch struct {
	listed    []decimal.Small // hashes that are yet to be taken in
	hashes    []uint64        // an open-addressed set, in which 0 is a free slot
	count     int
	hasZero   bool
	registers []byte // empty while hashes is in use; else 0, or 1 + the longest run
	// holding says how many registers hold each value, so that --running can estimate after every row.
	holding [maxRegister + 1]int32
	stale   bool // it must be counted anew
}

const (
	// registerBits gives a standard error of 0.57%, so that 1 estimate in 2,000 is off by 2%.
	registerBits = 15
	registers    = 1 << registerBits
	maxRegister  = 64 - registerBits + 1
	// fewHashes take as much of a partial result as the registers do.
	fewHashes = registers / 16
)

func (h *hashSketch) reset() {
	h.hashes, h.count, h.hasZero, h.registers = h.hashes[:0], 0, false, h.registers[:0]
	h.listed = h.listed[:0]
}

// mostListed is how many values a sketch gathers before it takes them in.
const mostListed = 1 << 13

func (h *hashSketch) limitList() {
	if len(h.listed) >= mostListed {
		h.settle()
	}
}

// settle takes in the listed hashes. If they fill more registers than the set could hold, they are spared the way through that.
func (h *hashSketch) settle() {
	listed := h.listed
	if h.listed = listed[:0]; len(h.registers) == 0 && len(listed) > fewHashes {
		var seen [registers / 64]uint64
		filled := 0
		for _, hash := range listed {
			seen[uint64(hash)>>(64-registerBits+6)] |= 1 << (uint64(hash) >> (64 - registerBits) % 64)
		}
		for _, word := range seen {
			filled += bits.OnesCount64(word)
		}
		if filled > fewHashes {
			h.useRegisters()
		}
	}
	if len(h.registers) == 0 || len(listed) < fewHashes/8 && !h.stale {
		h.makeRoom(min(h.count+len(listed), fewHashes))
		for _, hash := range listed {
			h.addHash(uint64(hash))
		}
		return
	}
	held := (*[registers]byte)(h.registers)
	for _, hash := range listed {
		register, value := registerOf(uint64(hash))
		held[register] = byte(max(uint32(held[register]), uint32(value)))
	}
	h.stale = true
}

// makeRoom gives the set, if that is in use, the slots for so many hashes.
func (h *hashSketch) makeRoom(count int) {
	if len(h.registers) > 0 || 2*count <= len(h.hashes) {
		return
	}
	known := slices.Clone(h.hashes)
	h.hashes = extended(h.hashes[:0], min(4<<bits.Len(uint(count)), 2*fewHashes))
	clear(h.hashes)
	for _, hash := range known {
		if hash != 0 {
			*h.slotOf(hash) = hash
		}
	}
}

// hashOf returns the hash of a text as a vector holds it, or None if it is missing.
func hashOf(text []byte) decimal.Small {
	if len(text) == 0 {
		return decimal.None
	}
	return decimal.Small(xxh3.Hash(text))
}

func hashTexts(hashes []decimal.Small, data []byte, texts []scan.Span) {
	for i, span := range texts {
		if hashes[i] = decimal.None; span.End > span.Start {
			hashes[i] = decimal.Small(xxh3.Hash(textOf(data, span)))
		}
	}
}

func (h *hashSketch) add(value []byte)            { h.addSmall(hashOf(value)) }
func (h *hashSketch) addSmall(hash decimal.Small) { h.addHash(uint64(hash)) }

// registerOf returns which register a hash is for, and what it offers that.
func registerOf(hash uint64) (register int, value byte) {
	// The exponent of a float is the highest bit, and is quicker to get than that on some processors.
	rest := float64(int64(2*(hash&(1<<(64-registerBits)-1)) + 1))
	return int(hash >> (64 - registerBits)), byte(1023 + maxRegister - math.Float64bits(rest)>>52)
}

func (h *hashSketch) addHash(hash uint64) {
	switch {
	case len(h.registers) > 0:
		h.raise(registerOf(hash))
		return
	case hash == 0:
		h.count, h.hasZero = h.count+int(bit(!h.hasZero)), true
	default:
		h.makeRoom(min(h.count+1, fewHashes))
		slot := h.slotOf(hash)
		h.count, *slot = h.count+int(bit(*slot == 0)), hash
	}
	if h.count > fewHashes {
		h.useRegisters()
	}
}

func (h *hashSketch) slotOf(hash uint64) *uint64 {
	for at := hash; ; at++ {
		if slot := &h.hashes[at&uint64(len(h.hashes)-1)]; *slot == 0 || *slot == hash {
			return slot
		}
	}
}

// all yields the hashes, in no order.
func (h *hashSketch) all(yield func(uint64) bool) {
	for _, hash := range h.hashes {
		if hash != 0 && !yield(hash) {
			return
		}
	}
	if h.hasZero {
		yield(0)
	}
}

func (h *hashSketch) useRegisters() {
	if len(h.registers) > 0 {
		return
	}
	h.registers, h.stale = extended(h.registers, registers), true
	clear(h.registers)
	for _, hash := range h.hashes { // with no branch on a free slot
		register, value := registerOf(hash)
		h.registers[register] = byte(max(uint32(h.registers[register]), uint32(value)*bit(hash != 0)))
	}
	if h.hasZero {
		h.raise(registerOf(0))
	}
	h.hashes, h.hasZero = nil, false
}

func (h *hashSketch) raise(register int, value byte) {
	if old := h.registers[register]; value > old {
		h.registers[register] = value
		h.holding[old]--
		h.holding[value]++
	}
}

func (h *hashSketch) recount() {
	if !h.stale {
		return
	}
	var counts [4][64]int32 // in one alone, each count would wait for the last, as most values are equal
	for rest := h.registers; len(rest) >= 4; rest = rest[4:] {
		counts[0][rest[0]%64]++
		counts[1][rest[1]%64]++
		counts[2][rest[2]%64]++
		counts[3][rest[3]%64]++
	}
	for value := range h.holding {
		h.holding[value] = counts[0][value] + counts[1][value] + counts[2][value] + counts[3][value]
	}
	h.stale = false
}

func (h *hashSketch) merge(later part) {
	other := later.(*hashSketch)
	h.listed = append(h.listed, other.listed...)
	h.limitList()
	for hash := range other.all {
		h.addHash(hash)
	}
	if len(other.registers) > 0 {
		h.useRegisters()
		h.stale = true
	}
	for at := 0; at < len(other.registers); at += 8 { // eight at a time; none has its top bit set
		const tops = 0x8080808080808080
		own, theirs := binary.LittleEndian.Uint64(h.registers[at:]), binary.LittleEndian.Uint64(other.registers[at:])
		keep := ((own | tops) - theirs) & tops >> 7 * 0xff
		binary.LittleEndian.PutUint64(h.registers[at:], own&keep|theirs&^keep)
	}
}

// different is Otmar Ertl's improved estimator, which needs no table of corrections for small counts. His
// term for full registers is left out, since it matters only near 2^64 values. The conversions keep a
// compiler from fusing a product with a sum, so that all machines give the same answer.
func (h *hashSketch) different() int64 {
	if h.settle(); len(h.registers) == 0 {
		return int64(h.count)
	}
	h.recount()
	var sum float64
	for value := maxRegister; value > 0; value-- {
		sum = float64((sum + float64(h.holding[value])) / 2)
	}
	x := float64(h.holding[0]) / registers
	sigma := x
	for weight := 1.0; x > 1e-18; weight *= 2 {
		x *= x
		sigma += float64(x * weight)
	}
	sum += float64(registers * sigma)
	return int64(min(math.Round(registers*registers/(2*math.Ln2)/sum), 1<<62))
}

// registerDigits writes a register as one byte that needs no escape.
const registerDigits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmno"

func (h *hashSketch) encode(dst []byte) []byte {
	if h.settle(); len(h.registers) > 0 {
		dst = append(dst, sketchVersion+"r"...)
		for _, value := range h.registers {
			dst = append(dst, registerDigits[value])
		}
		return dst
	}
	dst = append(dst, sketchVersion+"h"...)
	var room [8]byte
	for _, hash := range slices.Sorted(h.all) {
		dst = hex.AppendEncode(dst, binary.BigEndian.AppendUint64(room[:0], hash))
	}
	return dst
}

func (h *hashSketch) decode(text []byte) ([]byte, bool) {
	own, _, _ := bytes.Cut(text, []byte(";"))
	rest := text[len(own):]
	if digits, found := bytes.CutPrefix(own, []byte(sketchVersion+"r")); found && len(digits) == registers {
		h.useRegisters()
		for register, digit := range digits {
			value := strings.IndexByte(registerDigits, digit)
			if value < 0 {
				return nil, false
			}
			h.raise(register, byte(value))
		}
		h.recount()
		return rest, h.holding[0] < registers
	}
	digits, found := bytes.CutPrefix(own, []byte(sketchVersion+"h"))
	var hash [8]byte
	for ; found && len(digits) >= 16; digits = digits[16:] {
		if _, err := hex.Decode(hash[:], digits[:16]); err != nil {
			return nil, false
		}
		h.addHash(binary.BigEndian.Uint64(hash[:]))
	}
	return rest, found && len(digits) == 0
}

func (h *hashSketch) cost(bool) int64 { return 0 }
