package job

// A plan names its inputs, and a job must know where each lies, how large it is and how it starts. It reads only the
// top of the first file of each, so what it needs grows with the number of files and not with their size.

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/millrace/millrace/internal/exec"
	"github.com/millrace/millrace/internal/format/parquet"
	"github.com/millrace/millrace/internal/io/codec"
	"github.com/millrace/millrace/internal/io/disk"
	"github.com/millrace/millrace/internal/io/input"
	"github.com/millrace/millrace/internal/io/output/outdir"
	"github.com/millrace/millrace/internal/job/scratch"
	"github.com/millrace/millrace/internal/job/streaming/splits"
	"github.com/millrace/millrace/internal/job/task"
	"github.com/millrace/millrace/internal/plan"
	"github.com/millrace/millrace/internal/problem"
)

// Subfolders says what becomes of a folder inside one of Options.Input, unless it is one of Hive's.
type Subfolders = splits.Subfolders

// A table is the files that one name of the plan stands for.
type table struct {
	files  []File
	stored bool // they are in the storage, so that map tasks can read them
	local  bool // they are on this machine
	given  bool // by Options.Input
	marked bool // they are a job's output
}

func (t *table) size() (size int64) {
	for _, file := range t.files {
		size += file.Size
	}
	return size
}

// resolve finds all that the plan reads, and notes in it what the tops of the files say of their columns.
func (c *cutter) resolve(p plan.Plan) error {
	if err := c.giveInput(p); err != nil {
		return err
	}
	standIns, remove, err := scratch.New("")
	if err != nil {
		return err
	}
	defer remove()
	main, _ := piecesOf(p)[0].Ends()
	isMain := func(scan *plan.Scan) bool { return !c.Captured && slices.Equal(scan.Files, main.Files) }
	c.listAhead(scansOfFiles(p), isMain)
	names := map[*plan.Scan][]string{}
	for _, scan := range scansOfFiles(p) {
		tables, err := c.find(scan.Files, isMain(scan))
		if err != nil {
			return plan.Blame(scan.Stage, err)
		}
		if !slices.Contains(scan.Files, input.Stdin) {
			names[scan] = scan.Files
			if scan.Files, err = c.standIn(tables, filepath.Join(standIns, strconv.Itoa(len(names)))); err != nil {
				return plan.Blame(scan.Stage, err)
			}
		}
	}
	exec.Resolve(p)
	for scan, own := range names {
		scan.Files, scan.Size = own, c.sizeOf(own)
	}
	return nil
}

func scansOfFiles(p plan.Plan) (scans []*plan.Scan) {
	for node := range p.All() {
		scan, _ := node.(*plan.Scan)
		if join, ok := node.(*plan.Join); ok {
			scan = &join.Right
		}
		if scan != nil && scan.From == nil && !scan.IsPiped() {
			scans = append(scans, scan)
		}
	}
	return scans
}

// GiveInput has a plan that is to run in this process read what a job would, in place of its stdin.
func GiveInput(p plan.Plan, patterns []string, subfolders Subfolders) error {
	c := &cutter{Options: Options{Storage: Disk{}, Input: patterns, Subfolders: subfolders}, tables: map[string]*table{}}
	scan := p.Stdin()
	if err := c.giveInput(p); err != nil {
		return err
	}
	var paths []string
	for _, name := range scan.Files {
		if c.tables[name] == nil {
			paths = append(paths, name)
			continue
		}
		for _, file := range c.tables[name].files {
			if top := file.top(); scan.Bytes || len(input.PartitionOf(file.Below)) == 0 {
				paths = append(paths, file.Path)
			} else if len(paths) == 0 || paths[len(paths)-1] != top { // a tool takes Hive's columns only from a folder
				paths = append(paths, top)
			}
		}
	}
	if scan.Files = paths; paths == nil {
		return fmt.Errorf("there is no file in %s", strings.Join(patterns, ", "))
	}
	return nil
}

// giveInput has the plan read Options.Input in place of its stdin.
func (c *cutter) giveInput(p plan.Plan) error {
	scan := p.Stdin()
	if program, ok := plan.Only[*plan.Program](p.Pieces()[0]); ok && c.Input == nil && program.Split == plan.Whole && !program.Commands[0].Standard {
		program.Commands[0].Deaf, program.Commands[0].Idle = true, true // like seq, it may need none
		return nil
	}
	switch {
	case scan == nil && c.Input == nil:
		return nil
	case scan == nil:
		return problem.Hint(errors.New("the pipe names its own input, and -input names another"), "leave one of them out")
	case c.Input == nil:
		return problem.Hint(errors.New("the pipe reads stdin, which a job does not have"), "give it -input, or name files in its first stage")
	}
	lists, err := c.storage().List(c.Input)
	if err != nil {
		return err
	}
	var names []string
	for i, pattern := range c.Input {
		t := &table{stored: true, local: !c.Remote || c.Sketch, given: true}
		if err := t.take(lists[i], c.Subfolders); err != nil {
			return InputError{err}
		}
		name := "-input " + pattern // which no operand can be
		c.tables[name], names = t, append(names, name)
	}
	at := max(slices.Index(scan.Files, input.Stdin), 0)
	scan.Files = slices.Replace(scan.Files, at, min(at+1, len(scan.Files)), names...)
	scan.Rows.Input.Verbatim = false // the files are unpacked, even for a standard command
	return nil
}

func (c *cutter) storage() Storage {
	if c.Sketch {
		return Disk{}
	}
	return c.Storage
}

// take keeps the files of a listing that a tool would read.
func (t *table) take(list []File, subfolders Subfolders) error {
	for _, file := range list {
		names := strings.Split(file.Below, "/")
		t.marked = t.marked || file.Below == outdir.Marker
		if file.IsFolder || isHidden(path.Base(file.Path)) && t.stored || slices.ContainsFunc(names, isHidden) {
			continue
		}
		other := slices.IndexFunc(names[:len(names)-1], func(name string) bool {
			_, isHives := input.LabelOf(name)
			return !isHives
		})
		switch {
		case other < 0 || subfolders == splits.Descend:
			t.files = append(t.files, file)
		case subfolders == splits.Refuse:
			folder := strings.TrimSuffix(file.Path, file.Below) + path.Join(names[:other+1]...)
			return problem.Hint(fmt.Errorf("input %s is a folder inside a folder, not a file", folder),
				"-D mapreduce.input.fileinputformat.input.dir.recursive=true reads it too")
		}
	}
	return nil
}

func isHidden(name string) bool { return strings.HasPrefix(name, "_") || strings.HasPrefix(name, ".") }

// find returns the tables of some names.
func (c *cutter) find(names []string, wantStored bool) (tables []*table, err error) {
	for _, name := range names {
		if name == input.Stdin {
			continue
		}
		if c.tables[name] == nil {
			if c.tables[name], err = c.findOne(name, wantStored); err != nil {
				return nil, err
			}
		}
		tables = append(tables, c.tables[name])
	}
	return tables, nil
}

func (c *cutter) findOne(name string, wantStored bool) (*table, error) {
	here, pattern, err := c.lookHere(name, wantStored)
	if pattern == "" {
		return here, err
	}
	list, listed := c.listings[pattern]
	if !listed {
		lists, err := c.Storage.List([]string{pattern})
		if errors.As(err, new(InputError)) && here != nil && !wantStored {
			return here, nil
		} else if err != nil {
			return nil, err
		}
		list = lists[0]
	}
	t := &table{stored: true}
	return t, t.take(list, c.Subfolders)
}

// lookHere returns the table that this machine has under a name, and the pattern to ask the storage for, if that is to be asked.
// A small table is taken from this machine, unless it is wanted in the storage. Any other is taken from the storage if it is there.
func (c *cutter) lookHere(name string, wantStored bool) (here *table, pattern string, err error) {
	here, err = c.findHere(name)
	switch {
	case !c.Remote || c.Sketch:
	case here == nil: // the shell has left a glob that matches nothing here
		return nil, name, nil
	case wantStored || here.size() > c.ShipLimit:
		return here, Literal(name), nil
	}
	return here, "", err
}

// listAhead asks the storage for the tables of all scans at once, since a request may cost seconds.
// If one is missing, find asks for each in turn, and so can say which.
func (c *cutter) listAhead(scans []*plan.Scan, wantStored func(*plan.Scan) bool) {
	if !c.Remote {
		return
	}
	var patterns []string
	for _, scan := range scans {
		stored := wantStored(scan)
		for _, name := range scan.Files {
			if _, pattern, _ := c.lookHere(name, stored); pattern != "" && name != input.Stdin && c.tables[name] == nil {
				patterns = append(patterns, pattern)
			}
		}
	}
	slices.Sort(patterns)
	patterns = slices.Compact(patterns)
	lists, _ := c.Storage.List(patterns)
	for i, list := range lists {
		c.listings[patterns[i]] = list
	}
}

func (c *cutter) findHere(name string) (*table, error) {
	if _, err := os.Stat(name); err != nil {
		return nil, InputError{fmt.Errorf("%s: %w", name, disk.Cause(err))}
	}
	list, err := appendTree(nil, name)
	if err != nil {
		return nil, err
	}
	t := &table{local: true, stored: (!c.Remote || c.Sketch) && (len(list) == 0 || !isHidden(filepath.Base(list[0].Path)) || list[0].Below != "")}
	return t, t.take(list, c.Subfolders)
}

func (c *cutter) sizeOf(names []string) (size int64) {
	for _, name := range names {
		if t := c.tables[name]; t != nil {
			size += t.size()
		}
	}
	return size
}

// standIn returns files on this machine that start as some tables do. It may make one under dir.
func (c *cutter) standIn(tables []*table, dir string) ([]string, error) {
	for _, t := range tables {
		for _, file := range t.files {
			top, err := c.top(t, file)
			if err != nil {
				return nil, err
			}
			if len(top) == 0 {
				continue
			}
			name := filepath.Join(dir, cmp.Or(file.Below, path.Base(file.Path)))
			name = strings.TrimSuffix(name, codec.BySuffix(name).Suffix())
			if err := cmp.Or(os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, top, 0o666)); err != nil {
				return nil, err
			}
			if parquet.Starts(top) && int64(len(top)) < file.Size {
				err = c.addFooter(t, file, name)
			}
			if len(input.PartitionOf(file.Below)) > 0 {
				name = dir
			}
			return []string{name}, err
		}
	}
	return []string{os.DevNull}, nil
}

// addFooter gives the stand-in for a Parquet file its end, which has the schema. What lies between is a hole.
func (c *cutter) addFooter(t *table, file File, name string) error {
	const longestFooter = 16 << 20
	start := max(0, file.Size-longestFooter)
	end, err := c.storageOf(t).Open(file, start)
	if err != nil {
		return err
	}
	defer end.Close()
	standIn, err := os.OpenFile(name, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	_, err = io.Copy(io.NewOffsetWriter(standIn, start), end)
	return cmp.Or(err, standIn.Close())
}

func (c *cutter) storageOf(t *table) Storage {
	if t.local {
		return Disk{}
	}
	return c.Storage
}

// top returns the start of a file, as a map task would get it.
func (c *cutter) top(t *table, file File) ([]byte, error) {
	if top, seen := c.tops[file.Path]; seen || file.Size == 0 {
		return top, nil
	}
	stored, err := c.storageOf(t).Open(file, 0)
	if err != nil {
		return nil, err
	}
	defer stored.Close()
	unpacked, err := codec.BySuffix(file.Path).NewReader(stored)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file.Path, err)
	}
	defer unpacked.Close()
	top, err := io.ReadAll(io.LimitReader(unpacked, task.MaxTop))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file.Path, err)
	}
	isAll := len(top) < task.MaxTop
	if top = bytes.TrimPrefix(top, []byte(task.ByteOrderMark)); isAll && len(top) > 0 && !bytes.HasSuffix(top, []byte("\n")) && !parquet.Starts(top) {
		top = append(top, '\n')
	}
	c.tops[file.Path] = top
	return top, nil
}
