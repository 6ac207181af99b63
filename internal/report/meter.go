// Package report is everything that a tool says on stderr short of an error:
// warnings, --progress, --stats, and the counter and status lines of a Hadoop task.
package report

import (
	"bytes"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unicode"

	"github.com/dustin/go-humanize"
)

// Options say what a Meter shows.
type Options struct {
	Progress, Stats bool
	InTask          bool   // the tool is the child of a Hadoop task
	Tally           *Tally // if set, takes the warnings, which are then not printed
}

// Meter counts a tool's work. It is safe for concurrent use, and a nil Meter ignores everything.
type Meter struct {
	tool  string
	stage int
	role  Role
	*counts
}

// A Role says what a stage's meter leaves out, so that the counts are those of the whole pipe.
type Role struct {
	Fed    bool // it reads another stage
	Feeds  bool // another stage reads it
	Silent bool // its warnings are not wanted
}

// counts are what the meters of a pipe's stages share.
type counts struct {
	opts  Options
	began time.Time

	expected, consumed  atomic.Int64 // bytes of input as stored, before any decompression
	linesIn, bytesIn    atomic.Int64
	linesOut, bytesOut  atomic.Int64
	spills, spilled     atomic.Int64
	unspilled           atomic.Int64
	stopWatch, finished chan struct{}

	mu     sync.Mutex // guards what follows
	stderr io.Writer
	warned map[warned]bool
	bar    *bar
	label  string
	unused []string
}

// New starts a meter for the named tool. Call Stop when the work ends.
func New(tool string, stderr io.Writer, opts Options) *Meter {
	m := &Meter{tool: tool, counts: &counts{opts: opts, began: time.Now(), stderr: stderr, warned: map[warned]bool{}}}
	if opts.Progress || opts.InTask {
		m.stopWatch, m.finished = make(chan struct{}), make(chan struct{})
		go m.watch()
	}
	return m
}

// ForStage returns the meter of one stage of a pipe. It adds to the same counts, and gives warnings in the tool's name.
func (m *Meter) ForStage(stage int, tool string) *Meter {
	if m == nil {
		return nil
	}
	return &Meter{tool: tool, stage: stage, counts: m.counts}
}

// In returns the meter in a role.
func (m *Meter) In(role Role) *Meter {
	if m == nil {
		return nil
	}
	return &Meter{tool: m.tool, stage: m.stage, role: role, counts: m.counts}
}

// Expect tells how many stored bytes the input has, where that is known.
func (m *Meter) Expect(size int64) {
	if m != nil {
		m.expected.Add(size)
	}
}

// Consumed counts stored bytes of input.
func (m *Meter) Consumed(size int) {
	if m != nil && !m.role.Fed {
		m.consumed.Add(int64(size))
	}
}

// Read counts lines of input and their bytes, once unpacked.
func (m *Meter) Read(lines, size int) {
	if m != nil && !m.role.Fed {
		m.linesIn.Add(int64(lines))
		m.bytesIn.Add(int64(size))
	}
}

// Wrote counts output, whose lines close with end.
func (m *Meter) Wrote(data []byte, end byte) {
	if m == nil || m.role.Feeds {
		return
	}
	m.bytesOut.Add(int64(len(data)))
	if m.opts.Stats {
		m.linesOut.Add(int64(bytes.Count(data, []byte{end})))
	}
}

// Retract takes back so many bytes of output.
func (m *Meter) Retract(size int64) {
	if m != nil && !m.role.Feeds {
		m.bytesOut.Add(-size)
	}
}

// Spill counts one time that memory was full and went to disk.
func (m *Meter) Spill() {
	if m != nil {
		m.spills.Add(1)
	}
}

// Spilled counts bytes written to a spill file.
func (m *Meter) Spilled(size int) {
	if m != nil {
		m.spilled.Add(int64(size))
	}
}

// Unspilled counts bytes read back from a spill file.
func (m *Meter) Unspilled(size int) {
	if m != nil {
		m.unspilled.Add(int64(size))
	}
}

// Unused notes the columns of the output that the next stage does not look at.
func (m *Meter) Unused(names []string) {
	if m == nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.unused = names
}

// Relay prints text as it is, clear of the progress bar, and ends the line. It is for a child's stderr, or a table.
func (m *Meter) Relay(text string) {
	if m == nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.bar.clear()
	_, _ = io.WriteString(m.stderr, text+"\n") // there is nowhere to report a broken stderr
}

// Count adds to one of the job's counters, if the tool runs in a Hadoop task. The name must hold no comma.
func (m *Meter) Count(name string, amount int64) {
	if m != nil && m.opts.InTask {
		m.say("reporter:counter:Millrace,%s %s,%d", m.tool, name, amount)
	}
}

// Report prints a tool's own statistics, which may take many lines.
func (m *Meter) Report(text string) {
	for line := range strings.Lines(text) {
		m.say("%s", strings.TrimRight(line, " \n"))
	}
}

// Stop takes the progress bar away and, if the work succeeded, prints the statistics that were asked for.
func (m *Meter) Stop(succeeded bool) {
	if m == nil {
		return
	}
	if m.stopWatch != nil {
		close(m.stopWatch)
		<-m.finished
	}
	if succeeded && m.opts.Stats {
		m.printStats()
	}
}

func (m *Meter) printStats() {
	elapsed := time.Since(m.began)
	rate := float64(m.bytesIn.Load()) / elapsed.Seconds()
	m.say("%s: read    %s records, %s", m.tool, humanize.Comma(m.linesIn.Load()), Size(m.bytesIn.Load()))
	m.say("%s: wrote   %s records, %s", m.tool, humanize.Comma(m.linesOut.Load()), Size(m.bytesOut.Load()))
	if len(m.unused) > 0 {
		m.say("%s: unused  %s", m.tool, strings.Join(m.unused, ", "))
	}
	m.say("%s: spills  %d, %s", m.tool, m.spills.Load(), Size(m.spilled.Load()))
	m.say("%s: time    %.2f s, %s/s", m.tool, elapsed.Seconds(), Size(int64(rate)))
}

func (m *Meter) say(format string, args ...any) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.println(fmt.Sprintf(format, args...))
}

func (m *Meter) println(line string) {
	m.bar.clear()
	_, _ = io.WriteString(m.stderr, OneLine(line)+"\n") // there is nowhere to report a broken stderr
}

// Size writes a number of bytes for people, like "1.5 GiB".
func Size(n int64) string { return humanize.IBytes(uint64(max(n, 0))) }

// OneLine escapes the control characters in a message, so that a file's name cannot forge a line or steer the terminal.
func OneLine(message string) string {
	var line strings.Builder
	for _, r := range message {
		if unicode.IsControl(r) {
			line.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		} else {
			line.WriteRune(r)
		}
	}
	return line.String()
}
