package pattern

import "golang.org/x/sys/cpu"

// vector is how many places are tried at once.
const vector = 32

var hasAVX512 = cpu.X86.HasAVX512BW

// try returns the first place in data that passes the probes or, if it finds none, where too little is left to try.
// BenchmarkMatches/absent times it.
func (p *probes) try(data []byte) (at int, passed bool) {
	if hasAVX512 && len(data) >= p.offsets[3]+2*vector {
		return tryAVX512(p, data)
	}
	return tryAVX2(p, data)
}

//go:noescape
func tryAVX2(p *probes, data []byte) (at int, passed bool)

//go:noescape
func tryAVX512(p *probes, data []byte) (at int, passed bool)

// try returns the first stretch of data in which some places pass the tables, with a bit for each of those. If it finds
// none, it returns where too little is left to try.
func (h *halves) try(data []byte) (at int, passed uint32) { return tryHalvesAVX2(h, data) }

//go:noescape
func tryHalvesAVX2(h *halves, data []byte) (at int, passed uint32)
