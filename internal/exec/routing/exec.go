package routing

import (
	"cmp"
	"context"
	"io"
	"sync/atomic"

	"github.com/millrace/millrace/internal/engine/spool"
	"github.com/millrace/millrace/internal/io/codec"
	"github.com/millrace/millrace/internal/io/disk"
	"github.com/millrace/millrace/internal/io/output/outdir"
	"github.com/millrace/millrace/internal/plan"
	"github.com/millrace/millrace/internal/sys/parallel"
)

const (
	// commandDescriptors is what one command takes at most: three pipes as it starts, its handle, and its part
	// or the spill files of two outputs that wait.
	commandDescriptors = 9
	// commandMemory is what feeding and draining one command takes.
	commandMemory = 1 << 20
	// spareMemory is how much of those and of the compressors' memory may lie outside -S.
	spareMemory = 32 << 20
)

// execToParts gives each bucket to a shell command, and writes what that prints to the bucket's part.
func (r *router) execToParts(node *plan.Route, opts outdir.Options) error {
	each := int64(commandMemory)
	if opts.Format != codec.None {
		each += packerMemory
	}
	return writeFolder(opts, func(dir *outdir.Dir) error {
		return r.spooled(r.Memory/2, func(lines *spool.Spool) error {
			return writeEach(r.rule.Buckets, r.commandsAtOnce(each), dir.CreatePart, r.shell(node, lines))
		})
	})
}

// exec gives each bucket to a shell command, and writes what the commands print in bucket order.
func (r *router) exec(node *plan.Route) error {
	return r.Output(func(w io.Writer) error {
		return r.spooled(r.Memory/2, func(lines *spool.Spool) error {
			return r.writeInTurn(w, r.commandsAtOnce(commandMemory), r.shell(node, lines))
		})
	})
}

// commandsAtOnce is --parallel, unless descriptors or a quarter of -S will not stretch that far.
func (r *router) commandsAtOnce(memoryEach int64) int {
	affordable := min(disk.SpareDescriptors()/commandDescriptors, int((r.Memory/4+spareMemory)/memoryEach))
	return max(min(r.Parallel, r.rule.Buckets, affordable), 1)
}

func (r *router) writeInTurn(w io.Writer, atOnce int, produce producer) error {
	ctx, fail := context.WithCancelCause(context.Background())
	defer fail(nil)
	var turn atomic.Int64
	started := 0
	err := parallel.Ordered(atOnce,
		func(t *turnWriter) (bool, error) {
			*t = turnWriter{w: w, bucket: started, turn: &turn, early: spool.New(1, r.Memory/4/int64(2*atOnce), r.Spill)}
			started++
			return t.bucket < r.rule.Buckets, nil
		},
		func() func(*turnWriter) error {
			return func(t *turnWriter) error { return failOn(produce(ctx, t.bucket, t), fail) }
		},
		func(t *turnWriter) error {
			defer turn.Add(1)
			return failOn(t.catchUp(), fail)
		})
	return cmp.Or(context.Cause(ctx), err) // the first failure, not that of a command that it ended
}

func failOn(err error, fail context.CancelCauseFunc) error {
	if err != nil {
		fail(err)
	}
	return err
}

// A turnWriter holds a bucket's output until that of all before it is written, and from then on passes it through.
type turnWriter struct {
	w      io.Writer
	bucket int
	turn   *atomic.Int64
	early  *spool.Spool // nil once it has been written
}

func (t *turnWriter) Write(data []byte) (int, error) {
	if t.turn.Load() < int64(t.bucket) {
		return len(data), t.early.Append(0, data)
	}
	if err := t.catchUp(); err != nil {
		return 0, err
	}
	return t.w.Write(data)
}

func (t *turnWriter) catchUp() error {
	early := t.early
	if early == nil {
		return nil
	}
	t.early = nil
	defer early.Close()
	return pour(t.w, early.Reader(0))
}
