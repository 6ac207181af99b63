package job

// A task must find the files that its plan names. On this machine they are where they are, and are only watched, so that
// kept work goes with them. For a cluster each is shipped under a plain name, and the task links it to the path
// that the plan has: the same one, unless that leads out of the working folder.

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/millrace/millrace/internal/io/input"
	"github.com/millrace/millrace/internal/io/output/outdir"
	"github.com/millrace/millrace/internal/job/task"
	"github.com/millrace/millrace/internal/lazyregexp"
	"github.com/millrace/millrace/internal/plan"
)

// ToolNames are Millrace's commands that a program of the user's may call.
var ToolNames = []string{"mapper", "partition", "shuffle", "reducer", "joiner"}

// ship gives a step what some nodes need, and changes them to find it.
func (c *cutter) ship(step *Step, p plan.Plan) (err error) {
	shipTables := func(names []string) []string {
		var own []string
		for _, name := range names {
			paths, shipErr := c.shipTable(step, name)
			own, err = append(own, paths...), cmp.Or(err, shipErr)
		}
		return own
	}
	for _, node := range p {
		switch node := node.(type) {
		case *plan.Scan:
			node.Files = shipTables(node.Files)
		case *plan.Join:
			node.Right.Files = shipTables(node.Right.Files)
		case *plan.Tokenize:
			node.Stop = shipTables(node.Stop)
		case *plan.Route:
			if node.Rule.Table != "" {
				node.Rule.Table = strings.Join(shipTables([]string{node.Rule.Table}), "")
			}
		case *plan.Program:
			for i := range node.Commands {
				err = cmp.Or(err, c.shipCommand(step, &node.Commands[i]))
			}
		}
		for _, side := range plan.Sides(node) {
			err = cmp.Or(err, c.ship(step, *side))
		}
	}
	return err
}

// shipTable returns the paths by which a task reads what a name of the plan stands for.
func (c *cutter) shipTable(step *Step, name string) ([]string, error) {
	if from := c.results[name]; from != nil {
		if !slices.Contains(step.Results, name) {
			step.Results = append(step.Results, step.shipResult(from))
		}
		return []string{name}, nil
	}
	if name == input.Stdin {
		return []string{name}, nil
	}
	tables, err := c.find([]string{name}, false)
	if err != nil {
		return nil, err
	}
	t := tables[0]
	if !c.Remote && !t.given {
		step.watched = append(step.watched, name)
		return []string{name}, nil
	}
	var paths []string
	for _, file := range t.files {
		top := file.top()
		switch {
		case !c.Remote:
			step.watched = append(step.watched, file.Path)
		case t.local && !t.given && isLinkable(name):
			top = name
		default: // its base name may be data, as for @file
			top = c.shippedName(top) + ".d/" + path.Base(top)
		}
		if c.Remote {
			step.link(path.Join(top, file.Below), c.shippedName(file.Path), file, !t.local)
		}
		if paths = append(paths, top); c.Remote && t.marked {
			step.link(path.Join(top, outdir.Marker), "", File{}, false)
		}
	}
	if paths == nil {
		return []string{os.DevNull}, nil
	}
	return slices.Compact(paths), nil
}

// isLinkable reports whether a task can give a file the same path, without taking that of something else.
func isLinkable(name string) bool {
	top, _, _ := strings.Cut(filepath.Clean(name), "/")
	return filepath.IsLocal(name) && !slices.Contains(strings.Split(name, "/"), "..") && !slices.Contains(ToolNames, top) && top != "streamjob"
}

func (c *cutter) shippedName(path string) string {
	if c.shipped[path] == "" {
		c.shipped[path] = fmt.Sprint("millrace-", c.Prefix, "file-", len(c.shipped)+1)
	}
	return c.shipped[path]
}

func (s *Step) link(path, name string, file File, stored bool) {
	if link := (task.Link{Path: filepath.Clean(path), Shipped: name}); !slices.Contains(s.Links, link) {
		s.Links = append(s.Links, link)
	}
	if name != "" && !slices.ContainsFunc(s.Shipments, func(other Shipment) bool { return other.Name == name }) {
		s.Shipments = append(s.Shipments, Shipment{Name: name, File: file, Stored: stored})
	}
}

// shipCommand ships a program if it is the user's own, and the files that its words name.
func (c *cutter) shipCommand(step *Step, command *plan.Command) (err error) {
	for i := len(command.Pipes) - 1; i >= 0 && err == nil; i-- {
		if side := command.Pipes[i]; !step.Here && c.canStream(side.Plan) && c.inputSize(side.Plan) > c.ShipLimit {
			command.Args[side.Arg], err = c.side(side.Plan)
			command.Files, command.Pipes = append(command.Files, plan.Part{Arg: side.Arg}), slices.Delete(command.Pipes, i, i+1)
		}
	}
	if !command.Standard {
		command.Files = append(command.Files, likelyFiles(command)...)
		step.addTools(command)
	}
	for _, part := range command.Files {
		word := command.Args[part.Arg]
		if strings.HasPrefix(word[part.Offset:], "/dev/") {
			continue
		}
		paths, shipErr := c.shipTable(step, word[part.Offset:])
		if err = cmp.Or(err, shipErr); len(paths) == 1 {
			command.Args[part.Arg] = word[:part.Offset] + paths[0]
		}
	}
	switch {
	case err != nil:
	case isUsersOwn(command.Path):
		var paths []string
		if paths, err = c.shipTable(step, command.Path); c.Remote && err == nil {
			command.Path = "./" + paths[0]
		}
	case c.Remote: // it may lie elsewhere there
		command.Path = ""
	}
	return err
}

// likelyFiles returns the words of a program that we do not know which are likely to name files of the user's.
// Shipping one by mistake does no harm unless its path must change, so the test for such a path is stricter.
func likelyFiles(command *plan.Command) (parts []plan.Part) {
	home, _ := os.UserHomeDir() // then no path is under it
	for i, word := range command.Args {
		offsets := []int{0, strings.IndexByte(word, '=') + 1} // as in --file=NAME
		if len(word) > 2 && word[0] == '-' && word[1] != '-' {
			offsets = append(offsets, 2) // as in -fNAME
		}
		at := slices.IndexFunc(offsets, func(offset int) bool {
			info, err := os.Stat(word[offset:])
			return err == nil && info.Mode().IsRegular() && (isUsersOwn(word[offset:]) || len(home) > 1 && strings.HasPrefix(word[offset:], home+"/"))
		})
		if known := slices.ContainsFunc(command.Files, func(p plan.Part) bool { return p.Arg == i }); i > 0 && at >= 0 && !known {
			parts = append(parts, plan.Part{Arg: i, Offset: offsets[at]})
		}
	}
	return parts
}

// isUsersOwn reports whether a file is one that a cluster would lack: one under the working folder, or a script outside the system's folders.
func isUsersOwn(path string) bool {
	here, _ := os.Getwd() // then only a relative path is the user's
	if path == "" || !filepath.IsAbs(path) || here != "/" && strings.HasPrefix(path, here+"/") {
		return path != ""
	}
	isSystems := slices.ContainsFunc([]string{"/bin/", "/sbin/", "/usr/", "/opt/", "/nix/"}, func(dir string) bool { return strings.HasPrefix(path, dir) })
	return !isSystems && !isInterpreter(path) && strings.HasPrefix(scriptText(path), "#!")
}

var (
	interpreter = lazyregexp.New(`^(python|pypy|perl|ruby|node|php|lua|Rscript|java|[a-z]{0,2}sh)[\d.]*$`)
	commandWord = lazyregexp.New(`[\w./-]+`)
)

// isInterpreter reports whether a program has the name of one, which a version manager may have put a script in place of.
func isInterpreter(path string) bool { return interpreter().MatchString(filepath.Base(path)) }

// scriptText returns what a file holds, unless it is too large to be a script.
func scriptText(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > 256<<10 {
		return ""
	}
	text, _ := os.ReadFile(path) // the task will say if it cannot be read
	return string(text)
}

// addTools adds the tools that a command's words or its scripts mention. Shipping one in vain costs a copy and changes nothing.
func (s *Step) addTools(command *plan.Command) {
	texts := slices.Clone(command.Args)
	for _, path := range append([]string{command.Path}, command.Args[1:]...) {
		if isUsersOwn(path) {
			texts = append(texts, scriptText(path))
		}
	}
	for _, word := range commandWord().FindAllString(strings.Join(texts, " "), -1) {
		if slices.Contains(ToolNames, word) && !slices.Contains(s.Tools, word) {
			s.Tools = append(s.Tools, word)
		}
	}
}
