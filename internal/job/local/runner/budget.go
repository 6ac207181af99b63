package runner

import (
	"slices"

	"github.com/millrace/millrace/internal/io/codec"
	"github.com/millrace/millrace/internal/io/disk"
	"github.com/millrace/millrace/internal/job/local/spec"
	"github.com/millrace/millrace/internal/job/streaming/splits"
)

// A budget shares the job's memory out. A quarter holds map output from the
// first map task to the last reduce task, and the running tasks split the rest.
//
// Each task also has buffers that do not shrink with its share. They come out of the margin that the memory
// bound leaves, and then out of the shares, up to another quarter. That limits the tasks at once.
type budget struct {
	mapOutput         int64
	maps, reduces     int   // at once
	perMap, perReduce int64 // a task's share
	sorters           int   // workers in each reduce task; two take a quarter off the time of a lone one
}

// What a task needs beside its share.
const (
	taskBuffers       = 5 << 20   // pipes, a decompressor, a sorter's least, and as much again in garbage on a busy machine
	laneReader        = 256 << 10 // in a reduce task, for each lane of map output
	partitionEntry    = 56        // in a lane, for each partition
	compressorBuffers = 4 << 20
	bunzipBuffers     = 7 << 20
	bzip2Buffers      = 24 << 20
)

// sorterShare is how much of a reduce task's share pays for one more worker in its sorter.
const sorterShare = 8 << 20

// leastLongBuffer is the size up to which a buffer for one line counts among a task's usual ones.
const leastLongBuffer = 512 << 10

// passGate is a stream.Gate. The memory bound has room for a few copies of the longest line, and not for a few
// in every task. So an attempt that meets a line too long for its share waits until no other has one.
func (a *attempt) passGate(size int) {
	share := a.budget.perReduce
	if a.task.Split != nil {
		share = a.budget.perMap
	}
	if int64(size) > max(share/8, leastLongBuffer) {
		a.enterGate.Do(func() {
			a.longLines.Lock()
			a.inGate = true
		})
	}
}

// leaveGate ends the attempt's turn, if it had one.
func (a *attempt) leaveGate() {
	if a.inGate {
		a.longLines.Unlock()
	}
}

// taskDescriptors is what one task takes at most: a program's pipes as it starts, a
// second program's in a rehearsal, its split or its part, and spill files.
const taskDescriptors = 16

func newBudget(p *spec.Job, input []splits.Split, options Options) budget {
	margin, quarter := options.Memory/8+32<<20, options.Memory/4
	parallel := min(options.Parallel, disk.SpareDescriptors()/taskDescriptors)
	divide := func(tasks int, buffers int64) (atOnce int, share int64) {
		atOnce = max(1, min(tasks, parallel, int((margin+quarter)/buffers)))
		borrowed := min(max(int64(atOnce)*buffers-margin, 0), quarter)
		return atOnce, (options.Memory - quarter - borrowed) / int64(atOnce)
	}

	var partBuffers int64
	if p.Output.Compression == codec.Bzip2 {
		partBuffers = bzip2Buffers
	} else if p.Output.Compression != codec.None {
		partBuffers = compressorBuffers
	}
	mapBuffers := int64(taskBuffers)
	if slices.ContainsFunc(input, func(s splits.Split) bool { return codec.BySuffix(s.Path) == codec.Bzip2 }) {
		mapBuffers += bunzipBuffers
	}
	if p.Reduces == 0 {
		margin += options.Memory - quarter // nothing is sorted
		mapBuffers += partBuffers
	}
	b := budget{mapOutput: quarter}
	b.maps, b.perMap = divide(len(input), mapBuffers+2*partitionEntry*int64(p.Reduces))
	b.reduces, b.perReduce = divide(p.Reduces, taskBuffers+partBuffers+laneReader*int64(b.maps))
	b.sorters = min(options.Parallel/b.reduces, 1+int(b.perReduce/sorterShare))
	return b
}

// favourLargest makes the smaller of some tasks that all start at once nicer. Their phase lasts as long as the
// largest, which would otherwise lose as much time as any other to the job's own reading and sorting.
func (j *job) favourLargest(tasks []*Task) {
	const (
		brief  = 1 << 20 // so little input leaves nothing to gain
		nicest = 12      // such a task gets a fifteenth of a core for which it competes
	)
	size := func(t *Task) int64 {
		if t.Split != nil {
			return t.Split.Length
		}
		return j.mapOutput.Size(t.Number)
	}
	var largest int64
	for _, t := range tasks {
		largest = max(largest, size(t))
	}
	for _, t := range tasks {
		if largest > brief {
			t.nice = int(nicest * (largest - size(t)) / largest)
		}
	}
}
