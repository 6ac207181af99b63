//go:build !amd64

package pattern

const vector = 0

func (p *probes) try([]byte) (at int, passed bool) { return 0, false }

func (h *halves) try([]byte) (at int, passed uint32) { return 0, 0 }
