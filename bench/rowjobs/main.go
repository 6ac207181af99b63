// Rowjobs has the sweep's jobs for the SDK. Its first operand picks one.
package main

import (
	"bytes"
	"os"
	"strconv"

	"github.com/millrace/millrace/pkg/mr"
)

var jobs = map[string]mr.Job{
	"filter": {Columns: []string{"id", "note"}, MapRow: keepNotes, Parallel: true},
	"sum":    {Columns: []string{"city", "qty"}, MapRow: add("city", "qty"), Parallel: true},
	"json":   {Columns: []string{"path", "ms"}, MapRow: add("path", "ms"), Parallel: true},
	"groups": {Reduce: countValues},
}

func main() {
	job := jobs[os.Args[1]]
	os.Args = append(os.Args[:1], os.Args[2:]...)
	mr.Main(job)
}

func keepNotes(t *mr.Task, r *mr.Row) error {
	if note := r.Named("note"); bytes.Contains(note, []byte("ab")) {
		t.EmitBytes(r.Named("id"), note)
	}
	return nil
}

func add(key, value string) func(*mr.Task, *mr.Row) error {
	return func(t *mr.Task, r *mr.Row) error {
		n, err := strconv.ParseInt(string(r.Named(value)), 10, 64)
		t.AddBytes(r.Named(key), n)
		return err
	}
}

func countValues(t *mr.Task, g *mr.Group) error {
	count := 0
	for range g.Values() {
		count++
	}
	t.Emit(g.Key(), strconv.Itoa(count))
	return nil
}
