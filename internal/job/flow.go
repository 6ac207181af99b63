package job

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/millrace/millrace/internal/format/row"
	"github.com/millrace/millrace/internal/io/codec"
	"github.com/millrace/millrace/internal/job/task"
	"github.com/millrace/millrace/internal/key"
	"github.com/millrace/millrace/internal/plan"
	"github.com/millrace/millrace/internal/problem"
)

// A flow is a stream as far as it has been cut. It is in the map tasks or the reducers of a step that is still open.
type flow struct {
	*Step
	work     *task.Work
	reducing bool
	doing    []string // what the phase does, in words

	schema    plan.Schema // of what has been printed last
	shared    bool        // every task prints the header, and not only the first
	marked    bool        // and a byte order mark
	scattered bool        // its order is lost
	byKeys    []key.Key   // but a sort by these would bring it back
	ordered   bool        // its order matters at its end
	keepsTop  bool        // the first task has printed something, if any has

	// Of its source:
	fresh      bool   // no piece has read it yet
	top        []byte // of its first file
	rawPacked  bool   // a standard command is to read a compressed file as it is stored
	mayCutRows bool   // its rows may span lines
}

// single reports whether all of the stream is in one task.
func (f *flow) single() bool { return f.reducing && f.Reducers == 1 }

// flowOf cuts pieces, of which the first names its input. If there are none, reader does.
func (c *cutter) flowOf(pieces []piece, ordered bool, reader *plan.Scan) (*flow, error) {
	if len(pieces) == 0 {
		f, err := c.open(reader, codec.None)
		return f, plan.Blame(reader.Stage, err)
	}
	freeGroups(pieces)
	stage := pieces[0].scan().Stage
	f, pieces, err := c.start(pieces)
	if err != nil {
		return nil, plan.Blame(stage, err)
	}
	for f.ordered = ordered; len(pieces) > 0 && err == nil; {
		stage = pieces[0].scan().Stage
		pieces, err = c.cut(f, pieces[0], pieces[1:])
	}
	return f, plan.Blame(stage, err)
}

// start opens the input of the first piece. What only passes that on is done by the engine, and left out of the pieces.
func (c *cutter) start(pieces []piece) (*flow, []piece, error) {
	first := pieces[0]
	if first.scan().IsPiped() { // a program that reads no input
		step := &Step{Spec: task.Spec{Source: &task.Source{Bytes: true, Empty: true}}}
		f := &flow{Step: step, work: &step.Map}
		c.gather(f, first, "it opens its input itself; map tasks would read what cat FILE... gives it")
		return f, pieces, nil
	}
	cat, isCat := first.node().(*plan.Copy)
	unpacks := codec.None
	if isCat {
		unpacks = cat.Codec
	}
	f, err := c.open(first.scan(), unpacks)
	if err != nil {
		return nil, nil, err
	}
	named, skipped := first.scan(), first.scan().Rows.Input.SkipLines
	if isCat && len(pieces) > 1 {
		f.Source.Joined, pieces = true, pieces[1:]
		pieces[0].scan().Rows.Input.SkipLines += skipped
	} else if isCat {
		cat.Codec, cat.Redirect = codec.None, false
	}
	if f.rawPacked && pieces[0].scan().Bytes {
		return nil, nil, problem.Hint(errors.New("a job unpacks a file that has the suffix of compression, and bash would not"), "read it with zcat or its kin")
	}
	if pieces[0].scan().Bytes && named.Rows.Input.Verbatim {
		runOn, err := c.lookAtEnds(f, named.Files, isCat)
		if err != nil {
			return nil, nil, err
		}
		if runOn {
			c.gather(f, pieces[0], "a file lacks its last LF, so cat joins that line with the next file's first")
		}
	}
	if pieces[0].scan().Bytes && slices.ContainsFunc(pieces, func(p piece) bool { return p.scan().Rows.Syntax == row.CSV }) {
		f.MinSplit = wholeFiles // grep and the like do not know where rows end
	}
	return f, pieces, nil
}

// cut finds tasks for a piece, and returns the pieces that are left.
func (c *cutter) cut(f *flow, p piece, rest []piece) ([]piece, error) {
	schemas, err := c.read(f, p)
	if err != nil {
		return nil, err
	}
	join, joins := p.node().(*plan.Join)
	switch suits := f.suits(p, schemas[1]); {
	case !suits:
		c.gather(f, p, "only the top of the stream tells what its header is")
		if !joins {
			return rest, c.extend(f, p)
		}
		fallthrough
	case joins:
		return rest, c.cutJoin(f, p, join, schemas, rest)
	case f.single():
		return rest, c.extend(f, p)
	}
	switch node := p.node().(type) {
	case *plan.Sort:
		return c.cutSort(f, p, node, schemas, rest)
	case *plan.Aggregate:
		return c.cutAggregate(f, p, node, schemas, rest)
	case *plan.Window:
		return rest, c.cutWindow(f, p, node, rest)
	case *plan.Program:
		return rest, c.cutProgram(f, p, node)
	case *plan.Copy:
		if node.Codec == codec.None {
			return rest, c.extend(f, p)
		}
	case *plan.Head:
		return rest, c.inTwo(f, p, p.again(schemas))
	case *plan.CountLines:
		return rest, c.inTwo(f, piece{plan.Plan{p.scan(), new(plan.CountLines), new(plan.Write)}}, adding(p, node.Name))
	case *plan.Scan, plan.Step, *plan.Distinct, *plan.Limit:
		return c.cutMapping(f, p, schemas, rest)
	}
	return rest, c.alone(f, p, "it may need the whole stream")
}

// read binds a piece to the stream, and if that is fresh has the source read as the piece does.
func (c *cutter) read(f *flow, p piece) ([]plan.Schema, error) {
	schemas, err := p.bind(f.schema)
	if err == nil && f.fresh && !p.scan().Bytes {
		c.readWith(f, p.scan())
	}
	return schemas, err
}

// suits reports whether each task can be given the head that a piece expects, which its scan reads as in.
// It sees to it that only the first task prints a header that the piece would take for a line.
func (f *flow) suits(p piece, in plan.Schema) bool {
	reads := p.scan().Rows.Input
	switch {
	case f.single():
		return true
	case f.fresh && p.scan().Bytes:
		return reads.SkipLines == 0 || f.skipsAtTop(reads.SkipLines)
	case f.fresh:
		return true
	case !p.scan().IsPiped() || reads.SkipLines > 0 || reads.Comment != "":
		return false
	case in.Header:
		return f.shared
	}
	f.unshare()
	return true
}

// unshare has only the first task print the header.
func (f *flow) unshare() {
	if rest := f.work.Rest; f.shared && len(rest) > 0 {
		rest[len(rest)-1].(*plan.Write).PrintHeader = new(false)
	} else if f.shared {
		f.work.HeadOnce = true
	}
	f.shared = false
}

// again returns the piece that reads what p has printed as it was read.
func (p piece) again(schemas []plan.Schema) piece {
	return piece{append(plan.Plan{again(p.scan(), schemas[1])}, p.clone().Plan[1:]...)}
}

// adding returns the piece that adds up counts of lines, and prints them as p does.
func adding(p piece, name string) piece {
	scan := plan.ScanBytes()
	scan.Stage = p.scan().Stage
	return piece{plan.Plan{scan, &plan.CountLines{Name: name, Adds: true}, p.write()}}
}

// extend adds pieces to the tasks that the stream is in.
func (c *cutter) extend(f *flow, pieces piece) error {
	for _, nodes := range pieces.Pieces() {
		if err := c.extendBy(f, piece{nodes}); err != nil {
			return err
		}
	}
	return nil
}

func (c *cutter) extendBy(f *flow, p piece) error {
	schemas, err := p.bind(f.schema)
	if err != nil {
		return err
	}
	p = p.clone()
	if f.fresh {
		p.scan().Files, p.scan().Size, p.scan().Rows.Input.Verbatim = nil, 0, p.scan().Bytes
	}
	if err := c.ship(f.Step, p.Plan); err != nil {
		return err
	}
	f.add(p)
	f.schema, f.fresh = schemas[len(schemas)-1], false
	f.marked = p.write().To == row.ToExcel
	f.shared = f.schema.Header || f.marked
	program, runs := p.node().(*plan.Program)
	f.keepsTop = f.keepsTop && (runs && keepsLines(program) || p.scan().Bytes && !runs)
	return nil
}

// keepsLines reports whether a program prints something for any lines, as a tr that takes each by itself does.
func keepsLines(program *plan.Program) bool {
	return !slices.ContainsFunc(program.Commands, func(c plan.Command) bool { return !c.Standard || filepath.Base(c.Args[0]) != "tr" })
}

func (f *flow) add(p piece) {
	for _, node := range p.Plan[1 : len(p.Plan)-1] {
		line, _, _ := strings.Cut(node.String(), "\n")
		if _, ok := node.(*plan.Program); ok {
			_, line, _ = strings.Cut(line, ": ")
		}
		f.doing = append(f.doing, strings.TrimSuffix(line, ", with"))
	}
	if unused := p.write().Unused; len(p.Plan) == 2 && unused != nil {
		f.doing = append(f.doing, fmt.Sprintf("Leave out %d columns", len(unused)))
	}
	if f.single() {
		f.work.First = append(f.work.First, p.Plan...)
		return
	}
	// The guards look at the first rows of the stream, which only the first task has.
	later := p.clone()
	rows := &later.scan().Rows
	rows.Unsampled, rows.Input.Verbatim = true, true
	if later.scan().Bytes {
		rows.Input.SkipLines = 0
	}
	if program, ok := p.node().(*plan.Program); ok && (program.Gaps != "" || program.StopsAtNUL) {
		p, later = p.after(&plan.Share{NoNUL: program.StopsAtNUL}), later.after(&plan.Share{Gaps: program.Gaps, NoNUL: program.StopsAtNUL})
	}
	if join, ok := later.node().(*plan.Join); ok && f.work.Joins && len(f.work.Rest) == 0 {
		rows.Unsampled = false // but any reducer may be the one that has the key which just misses
	} else if ok {
		join.Right.Rows.Unsampled = true
	}
	f.work.First, f.work.Rest = append(f.work.First, p.Plan...), append(f.work.Rest, later.Plan...)
}

// after returns a piece that reads bytes, behind one that passes them through another node.
func (p piece) after(node plan.Node) piece {
	scan := plan.ScanBytes()
	scan.Stage = p.scan().Stage
	return piece{slices.Concat(plan.Plan{p.scan(), node, new(plan.Write), scan}, p.Plan[1:])}
}

// cutProgram spreads a program that is proven, or trusted, to take each line by itself.
func (c *cutter) cutProgram(f *flow, p piece, program *plan.Program) error {
	switch {
	case program.Sorts != nil:
		return c.alone(f, p, "only the system's sort knows the order of -g, or of a locale; LC_ALL=C spreads a sort without -g")
	case program.Split != plan.EachLine:
		return c.alone(f, p, "it may need the whole stream")
	case program.Gaps != "" && !f.keepsTop:
		return c.alone(f, p, "it treats the first line apart, and any task may have that")
	case program.StopsAtNUL && f.fresh && bytes.IndexByte(f.top, 0) >= 0:
		return c.alone(f, p, "its input holds a NUL, and so is binary; grep -a reads it as text")
	case program.Counts:
		return c.inTwo(f, p.writing(new(plan.Write)), adding(p, ""))
	}
	return c.extend(f, p)
}

// inTwo has each task make its share small with one piece, and one task finish with another.
func (c *cutter) inTwo(f *flow, partial, final piece) error {
	if err := c.extend(f, partial); err != nil {
		return err
	}
	f.unshare()
	c.exchange(f, task.Sink{Route: task.ToOne})
	return c.extend(f, final)
}

// alone brings the whole stream to one task, for a piece and all that follow.
func (c *cutter) alone(f *flow, p piece, why string) error {
	if f.fresh && namesItsFile(p.node()) {
		return errFileName
	}
	c.gather(f, p, why)
	return c.extend(f, p)
}

var errFileName = problem.Hint(errors.New("its rows move to other tasks, which do not know their @file"), "put mapper --select '*,file=@file' before it")

// gather brings the whole stream to one task, and makes the piece's scan one of what that task is sent.
func (c *cutter) gather(f *flow, p piece, why string) {
	sink := task.Sink{Route: task.ToOne}
	scan := p.scan()
	if f.fresh && !scan.Bytes { // each file has a head of its own
		in, _ := scan.Bind(f.schema) // read has done so before
		sink.Reader, p.Plan[0] = readerOf(scan), again(scan, in)
	} else if f.fresh {
		scan.Files, scan.Rows.Input.Verbatim = nil, true
	}
	f.unshare()
	c.exchange(f, sink)
	f.note(scan.Stage, why)
}

func (f *flow) note(stage plan.Stage, why string) {
	f.Lines = append(f.Lines, Line{"note", fmt.Sprintf("one task runs stage %d (%s) and the rest, because %s", stage.Number, stage.Program, why)})
}

// readerOf returns the reader of what a task has for a scan.
func readerOf(scan *plan.Scan) *task.Reader {
	own := *scan
	own.Files, own.From, own.Size = nil, nil, 0
	return &task.Reader{Scan: &own}
}

var routes = map[task.Route]string{
	task.ToOne:   "all rows to one reducer",
	task.ByHash:  "by a hash of the key, to %d reducers",
	task.ByRange: "by ranges of the key, to %d reducers",
	task.ByPlace: "in the order of the stream, to %d reducers",
}

// exchange sends the stream to reducers, along with what other steps have stored for them.
func (c *cutter) exchange(f *flow, sink task.Sink, others ...*Step) {
	sink = c.sized(sink)
	if f.reducing {
		c.close(f, sink)
		others, f.Step = append(others, f.Step), new(Step)
	} else {
		f.endPhase(sink)
	}
	for _, earlier := range others {
		f.Earlier, f.Stored = append(f.Earlier, earlier), append(f.Stored, earlier.Name)
	}
	if f.Reducers = sink.Buckets; sink.Route == task.ByRange {
		f.Ranges = sink.Buckets
	}
	f.Lines = append(f.Lines, Line{"route", strings.Replace(routes[sink.Route], "%d", fmt.Sprint(sink.Buckets), 1)})
	f.work, f.reducing, f.fresh, f.keepsTop = &f.Reduce, true, false, false
	f.scattered = f.scattered && sink.Route != task.ByRange || sink.Route == task.ByHash
}

// sized returns a sink with its number of reducers. If that is one, the keys do not matter.
func (c *cutter) sized(sink task.Sink) task.Sink {
	if sink.Buckets = c.Reducers; sink.Route == task.ToOne || c.Reducers <= 1 {
		sink.Route, sink.Buckets, sink.Numbers = task.ToOne, 1, false
	}
	return sink
}

func (f *flow) endPhase(sink task.Sink) {
	f.work.Sink = sink
	if !f.reducing && f.Files != nil && (sink.Numbers || sink.Route == task.ByPlace) {
		f.weigh()
	}
	if label := map[bool]string{false: "map", true: "reduce"}[f.reducing]; f.doing != nil {
		f.Lines = append(f.Lines, Line{label, strings.Join(f.doing, " | ")})
	}
	if sink.Right {
		f.Lines = append(f.Lines, Line{"store", "the rows, as a join's RIGHT"})
	}
	f.doing = nil
}

// close ends the step that a stream is in, and adds it to the job after those that prepare for it.
func (c *cutter) close(f *flow, sink task.Sink) {
	f.endPhase(sink)
	step := f.Step
	step.MinSplit = max(step.MinSplit, c.LeastSplit)
	step.noteWholeFiles()
	if f.mayCutRows && slices.ContainsFunc(step.Files, step.maySplit) {
		edges := c.prepare(step, task.FindingEdges, "find the rows of CSV that run from one split into the next")
		edges.Map, edges.Shipments, edges.Links, edges.Tools, edges.watched = task.Work{}, nil, nil, nil, nil
		edges.Earlier, edges.Stored = nil, nil
		step.Edges = step.shipResult(edges)
	}
	if step.Ranges > 0 {
		step.Bounds = step.shipResult(c.prepare(step, task.Sampling, fmt.Sprintf("sample the keys, to cut them into %d ranges", step.Ranges)))
	}
	c.add(step)
}

// prepare adds a step that reads the same input as another with the same settings, and so has the same splits.
func (c *cutter) prepare(step *Step, purpose task.Purpose, summary string) *Step {
	before := *step
	before.Purpose, before.Reducers, before.Reduce, before.Summary = purpose, 1, task.Work{}, summary
	before.Shipments = slices.Clone(step.Shipments)
	c.add(&before)
	return &before
}

func (c *cutter) add(step *Step) {
	c.Steps = append(c.Steps, step)
	step.Name = fmt.Sprint(c.Prefix, "step-", len(c.Steps))
}

func (s *Step) shipResult(from *Step) (name string) {
	name = "millrace-result-of-" + from.Name
	s.Shipments = append(s.Shipments, Shipment{Name: name, From: from})
	return name
}
