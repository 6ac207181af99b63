package disk

import (
	"bytes"
	"errors"
	"io"
	"os"
	"syscall"
	"testing"
	"testing/iotest"
	"time"
)

// A trickle is a pipe on a clock of its own, to which size bytes are written at each tick.
type trickle struct {
	size     int
	oddSize  int // if set, that of every eighth write, from the first on
	tick     time.Duration
	answered bool // the writer sends no more until the last has been read

	clock, paused time.Duration
	taken         int // writes
}

func (w *trickle) Read(room []byte) (int, error) {
	w.clock = max(w.clock, time.Duration(w.taken+1)*w.tick)
	writes := min(int(w.clock/w.tick)-w.taken, len(room)/w.size)
	if w.answered {
		writes = 1
	}
	if w.oddSize > 0 && w.taken%8 == 0 {
		w.taken++
		return w.oddSize, nil
	}
	w.taken += writes
	return writes * w.size, nil
}

func TestPacerGathersOnlyWhereThatPays(t *testing.T) {
	const writes = 10_000
	for _, c := range []struct {
		name       string
		pipe       trickle
		mostReads  int
		mostPaused time.Duration
	}{
		{"a filter", trickle{size: 100, tick: 200 * time.Microsecond}, writes / 20, time.Hour},
		{"a fast writer", trickle{size: 16 << 10, tick: 10 * time.Microsecond}, writes, longestPause},
		{"whole blocks", trickle{size: 128 << 10, tick: time.Millisecond}, writes, 0},
		{"a header, and ends of blocks", trickle{size: 128 << 10, oddSize: 100, tick: time.Millisecond}, writes, 0},
		{"a dialogue", trickle{size: 100, tick: 50 * time.Microsecond, answered: true}, writes, writes * 100 * time.Microsecond},
	} {
		w, reads := &c.pipe, 0
		p := &pacer{
			pipe: w, now: func() time.Time { return time.Unix(1, 0).Add(w.clock) },
			wait: func(most time.Duration) { w.clock, w.paused = w.clock+most, w.paused+most },
		}
		for room := make([]byte, 256<<10); w.taken < writes; reads++ {
			if _, err := p.Read(room); err != nil {
				t.Fatal(err)
			}
		}
		if reads > c.mostReads || w.paused > c.mostPaused {
			t.Errorf("%s took %d reads, with pauses of %v", c.name, reads, w.paused)
		}
	}
}

func TestAPacedWriterLosesNothingAndHearsOfAClosedPipe(t *testing.T) {
	from, to, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer to.Close()
	want, got := bytes.Repeat([]byte("0123456"), pipeSize), make([]byte, 5*pipeSize)
	done := make(chan struct{})
	go func() {
		_, _ = io.ReadFull(iotest.HalfReader(from), got) // the comparison shows a fault
		_ = from.Close()
		close(done)
	}()
	_, err = Wrap(to).PacedWriter().Write(want)
	if <-done; !errors.Is(err, syscall.EPIPE) || !bytes.HasPrefix(want, got) {
		t.Errorf("the error is %v, or the bytes differ", err)
	}
}
