package job

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/millrace/millrace/internal/format/row"
	"github.com/millrace/millrace/internal/io/codec"
	"github.com/millrace/millrace/internal/job/task"
	"github.com/millrace/millrace/internal/plan"
	"github.com/millrace/millrace/internal/problem"
)

// wholeFiles is a least size for splits that leaves every file whole.
const wholeFiles = math.MaxInt64 / 4

// open starts a flow in the map tasks that read a scan's files.
func (c *cutter) open(scan *plan.Scan, unpacks codec.Format) (*flow, error) {
	step := &Step{Spec: task.Spec{Source: &task.Source{Bytes: true, Empty: true}}}
	f := &flow{Step: step, work: &step.Map, fresh: true, keepsTop: true}
	seen := map[string]bool{}
	for _, name := range scan.Files {
		t := c.tables[name]
		if t == nil || !t.stored {
			return nil, problem.Hint(fmt.Errorf("map tasks cannot read %s", name), "a job reads only regular files, whose names start with neither _ nor a dot")
		}
		for _, file := range t.files {
			if err := checkInput(file, seen, unpacks); err != nil {
				return nil, err
			}
			if err := c.addFile(f, t, file); err != nil {
				return nil, err
			}
			f.rawPacked = f.rawPacked || scan.Bytes && scan.Rows.Input.Verbatim && unpacks == codec.None && codec.BySuffix(file.Path) != codec.None
		}
	}
	if step.Files == nil {
		names := strings.ReplaceAll(strings.Join(scan.Files, ", "), "-input ", "")
		return nil, InputError{fmt.Errorf("there is no file in %s, so no task would run", names)}
	}
	return f, nil
}

func checkInput(file File, seen map[string]bool, unpacks codec.Format) error {
	address := path.Clean(file.Path)
	switch {
	case seen[address]:
		return problem.Hint(fmt.Errorf("%s is in the input twice, and a task could not tell which it has", file.Path), "name a copy of it")
	case unpacks != codec.None && codec.BySuffix(file.Path) != unpacks:
		return problem.Hint(fmt.Errorf("a job unpacks a file by its suffix, which %s lacks", file.Path), "give it a name that ends in %s", unpacks.Suffix())
	}
	seen[address] = true
	return nil
}

func (c *cutter) addFile(f *flow, t *table, file File) (err error) {
	source := f.Source
	if len(f.Files) == 1 && f.Files[0].Size == 0 { // a file of no bytes gets a task only if there is no other
		f.Files, source.Files = nil, nil
	} else if f.Files != nil && file.Size == 0 {
		return nil
	}
	if source.Empty {
		if f.top, err = c.top(t, file); len(f.top) > 0 {
			source.First, source.Empty = len(source.Files), false
		}
	}
	own := task.File{Path: file.Path, Below: file.Below, Headless: t.given || t.marked}
	if c.Remote {
		own.Size = file.Size
	}
	f.Files, source.Files = append(f.Files, file), append(source.Files, own)
	return err
}

// lookAtEnds tells the tasks which files of a standard command have a byte order mark or lack their last LF, which an engine
// hides from them. It reports whether a line runs on into the next file, as it does if they are joined.
func (c *cutter) lookAtEnds(f *flow, names []string, joined bool) (runsOn bool, err error) {
	storage := c.storageOf(c.tables[names[0]])
	read := func(file File, start, length int64) []byte {
		var text []byte
		r, readErr := storage.Open(file, max(start, 0))
		if readErr == nil {
			defer r.Close()
			text, readErr = io.ReadAll(io.LimitReader(r, length))
		}
		err = cmp.Or(err, readErr)
		return text
	}
	for i, file := range f.Files[:min(len(f.Files), c.Looks)] {
		if file.Size == 0 || codec.BySuffix(file.Path) != codec.None {
			continue
		}
		own := &f.Source.Files[i]
		own.Marked = string(read(file, 0, int64(len(task.ByteOrderMark)))) == task.ByteOrderMark
		for length := int64(TailSize); (joined || len(f.Files) == 1) && err == nil; length *= TailSize {
			tail := read(file, file.Size-length, length)
			if at := bytes.LastIndexByte(tail, '\n') + 1; at > 0 || length >= file.Size {
				own.Unended, own.LastLine = at < len(tail), file.Size-int64(len(tail)-at)
				break
			}
		}
		runsOn = runsOn || own.Unended && i < len(f.Files)-1
	}
	return runsOn, err
}

// readWith says that the source is read by a tool's scan, and so where it may be cut.
func (c *cutter) readWith(f *flow, scan *plan.Scan) {
	source := f.Source
	source.Bytes, source.Rows = false, scan.Rows
	head, found := task.HeadOf(scan.Rows, f.top)
	if !task.IsPlain(f.top, scan.Rows) || !found { // a task that gets a whole file needs to be told nothing
		if f.MinSplit = wholeFiles; len(f.Files) > 1 && scan.Columns != nil { // but for the columns of the others
			scan.Rows.Common, _ = (&row.Options{Format: scan.Rows.Format}).NewPrinter(scan.Columns).Header(row.Top{}) // they have been read so
		}
		return
	}
	source.Head = string(f.top[:head.Length])
	f.MinSplit = max(f.MinSplit, int64(len(task.ByteOrderMark)+head.Length))
	// A file that has been seen to its end, and has no quote, has no row of several lines.
	seenAll := len(f.Files) == 1 && len(f.top) < task.MaxTop-len(task.ByteOrderMark)
	f.mayCutRows = scan.Rows.Syntax == row.CSV && (!seenAll || bytes.IndexByte(f.top, '"') >= 0)
}

// skipsAtTop reports whether the first task can skip so many lines of the source for all, and sees to it that it has them.
func (f *flow) skipsAtTop(lines int) bool {
	length := 0
	for range lines {
		end := bytes.IndexByte(f.top[length:], '\n')
		if end < 0 {
			return false
		}
		length += end + 1
	}
	f.MinSplit = max(f.MinSplit, int64(len(task.ByteOrderMark)+length))
	return length < len(f.top) // so that it also has the first line that is kept
}

// maySplit reports whether an engine may cut one of the step's files.
func (s *Step) maySplit(file File) bool {
	format := codec.BySuffix(file.Path)
	return (format == codec.None || format == codec.Bzip2) && file.Size > s.MinSplit
}

// noteWholeFiles says so if one task is to read far more than a usual split.
func (s *Step) noteWholeFiles() {
	const large = 1 << 30
	if at := slices.IndexFunc(s.Files, func(file File) bool { return file.Size > large && !s.maySplit(file) }); at >= 0 {
		file := s.Files[at]
		s.Lines = append(s.Lines, Line{"note", fmt.Sprintf("one task reads all %d MiB of %s, which cannot be split here; smaller files would get a task each", file.Size>>20, file.Path)})
	}
}

// weigh tells the tasks of a source how far into it each file starts.
func (s *Step) weigh() {
	var total, before int64
	for _, file := range s.Files {
		total += file.Size
	}
	for i, file := range s.Files {
		s.Source.Files[i].Offset = float64(before) / float64(max(total, 1))
		before += file.Size
	}
}
