package runner

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/millrace/millrace/internal/io/disk"
	"github.com/millrace/millrace/internal/job/local/exchange"
	"github.com/millrace/millrace/internal/job/resume"
	"github.com/millrace/millrace/internal/job/streaming/counter"
	"github.com/millrace/millrace/internal/job/streaming/splits"
)

// Under --resume each task that succeeds leaves a folder in the store, with these entries. A later run makes
// an attempt that takes its results from there, and commits it like any other.
const (
	keptSummary = "task.json"
	keptRecords = "records" // a map task's output for the reducers, as a journal of exchange's
	keptPart    = "part"    // absent if it has no records
	keptFiles   = "files"   // the side files
)

// A summary is what a kept task did.
type summary struct {
	In       Flow         `json:"in"`
	Out      Flow         `json:"out"`
	Status   string       `json:"status"`
	Counters *counter.Set `json:"counters"`
}

// nameWork gives each task the key of its work, and discards what was kept for any other.
func (j *job) nameWork(maps, reduces []*Task, scratch string) error {
	if err := cmp.Or(j.Store.Track(scratch), j.Store.Track(filepath.Dir(j.output.Staging()))); err != nil {
		return err
	}
	recipe, err := j.Recipe()
	if err != nil {
		return err
	}
	var keys []resume.Key
	seen := map[resume.Key]int{} // a file that is listed twice is read twice
	for _, task := range inInputOrder(maps) {
		key := resume.KeyOf(string(recipe.Map), task.Split.Stamp(), fmt.Sprint(task.Split.Start, task.Split.Length))
		if recipe.Numbered {
			key = resume.KeyOf(string(key), fmt.Sprint(task.Number, len(maps)))
		}
		seen[key]++
		task.key = resume.KeyOf(string(key), fmt.Sprint(seen[key]))
		keys = append(keys, task.key)
	}
	mapOutput := resume.KeyOf(fmt.Sprint(keys))
	for _, task := range reduces {
		task.key = resume.KeyOf(string(recipe.Reduce), string(mapOutput), task.ID())
		keys = append(keys, task.key)
	}
	return j.Store.Retain(keys)
}

func inInputOrder(maps []*Task) []*Task {
	return slices.SortedFunc(slices.Values(maps), func(a, b *Task) int { return splits.ByRank(*a.Split, *b.Split) })
}

// runAndKeep does the attempt's work, and keeps its results if it succeeds.
func (a *attempt) runAndKeep(ctx context.Context, work func(context.Context) error) (err error) {
	if a.draft, err = a.Store.FreshDraft(a.task.key); err != nil {
		return keepError(err)
	}
	if err := work(ctx); err != nil {
		_ = disk.RemoveAll(a.draft) // or the next attempt will
		return err
	}
	return keepError(a.keep())
}

func keepError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot keep its work for --resume: %w", err)
}

// journal has output copy its records to the draft, until finish is called.
func (a *attempt) journal(output *exchange.Writer) (finish func() error, err error) {
	file, err := disk.Create(filepath.Join(a.draft, keptRecords))
	if err != nil {
		return nil, keepError(err)
	}
	flush := output.Journal(file)
	return func() error { return keepError(cmp.Or(flush(), file.Close())) }, nil
}

func (a *attempt) keep() error {
	text, err := json.Marshal(summary{a.task.In, a.task.Out, a.task.Status, a.own})
	if err == nil {
		err = os.WriteFile(filepath.Join(a.draft, keptSummary), text, 0o666)
	}
	if err == nil && a.writesPart() && a.task.Out.Records > 0 {
		err = resume.Share(a.partPath(), filepath.Join(a.draft, keptPart))
	}
	if _, removed := os.Lstat(a.outputDir); err == nil && removed == nil {
		err = resume.Share(a.outputDir, filepath.Join(a.draft, keptFiles))
	}
	if err == nil {
		_, err = a.Store.Keep(a.task.key)
	}
	return err
}

// restore takes the attempt's results from the folder in which an earlier run kept them.
func (a *attempt) restore(kept string) error {
	defer a.leaveGate()
	text, err := os.ReadFile(filepath.Join(kept, keptSummary))
	if err != nil {
		return err
	}
	did := summary{Counters: a.own}
	if err := json.Unmarshal(text, &did); err != nil {
		return err
	}
	if _, absent := os.Lstat(filepath.Join(kept, keptFiles)); absent == nil {
		if err := resume.Share(filepath.Join(kept, keptFiles), a.outputDir); err != nil {
			return err
		}
	}
	switch {
	case !a.writesPart():
		err = a.replay(filepath.Join(kept, keptRecords))
	case did.Out.Records > 0:
		if err = a.claimPart(); err == nil {
			err = resume.Share(filepath.Join(kept, keptPart), a.partPath())
		}
	default:
		err = a.writeEmptyPart()
	}
	a.task.In, a.task.Out, a.task.Status = did.In, did.Out, did.Status
	a.Meter.Consumed(int(did.In.Bytes))
	return err
}

func (a *attempt) replay(path string) error {
	journal, err := disk.Open(path)
	if err != nil {
		return err
	}
	defer journal.Close()
	a.mapped = a.mapOutput.Writer(a.lane, a.task.Split.Rank)
	return a.mapped.Replay(journal, a.passGate)
}
