package shell

import (
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/millrace/millrace/internal/format/row"
	"github.com/millrace/millrace/internal/io/codec"
	"github.com/millrace/millrace/internal/io/input"
	"github.com/millrace/millrace/internal/key"
	"github.com/millrace/millrace/internal/plan"
	"github.com/millrace/millrace/internal/shell/unix"
)

// standard plans a command that is no tool of Millrace's. Where an op is proven, a Scan reads its inputs.
// Otherwise the real program gets all its words, and opens its files itself.
func (s *stage) standard(path string, known unix.Command) (plan.Plan, error) {
	words := s.Texts()
	scan := plan.ScanBytes()
	for _, i := range known.Inputs {
		scan.Files = append(scan.Files, words[i])
	}
	s.deaf = len(scan.Files) > 0 && !slices.Contains(scan.Files, input.Stdin)
	if s.namesStdin() || slices.ContainsFunc(known.SideFiles, func(f unix.Part) bool { return words[f.Word][f.Offset:] == input.Stdin }) {
		known.Op, s.deaf = nil, false
	}
	if pipes := s.pipes(); len(pipes) > 1 || len(pipes) == 1 && !slices.Equal(pipes, known.Inputs) {
		known.Op = nil // the program is to be given them as files
	}
	if s.Strict && known.Finds {
		known.Op, known.Finds = nil, false
	}
	if known.Op == nil {
		program, err := s.program(path, known)
		return plan.Plan{plan.ScanBytes(), program, new(plan.Write)}, err
	}
	if err := s.feed(scan); err != nil {
		return nil, err
	}
	return plan.Plan{scan, s.operator(scan, path, known), new(plan.Write)}, nil
}

// operator returns the node for a proven op, and tells the scan what that node needs of it.
func (s *stage) operator(scan *plan.Scan, path string, known unix.Command) plan.Node {
	program := &plan.Program{Commands: []plan.Command{s.command(path, known, known.Inputs)}}
	switch op := known.Op.(type) {
	case unix.Cat:
		return new(plan.Copy)
	case unix.Unpack:
		return &plan.Copy{Codec: codec.BySuffix(op.Suffix)}
	case unix.Skip:
		scan.Rows.Input.SkipLines = int(min(op.N, math.MaxInt))
		return new(plan.Copy)
	case unix.Head:
		return &plan.Head{N: op.N, EndsNth: op.EndsNth}
	case unix.Count:
		return &plan.CountLines{Name: op.Name}
	case unix.Uniq:
		return &plan.Uniq{Count: op.Count, OnlyRepeated: op.OnlyRepeated, OnlySingle: op.OnlySingle}
	case unix.EachLine:
		program.Split, program.Gaps, program.Counts = plan.EachLine, op.Gaps, op.Counts
		program.StopsAtNUL, program.MakesNUL = op.StopsAtNUL, op.MakesNUL
	case unix.Sort:
		if op.Collated {
			program.Sorts = &plan.Collation{Keys: op.Keys, Separator: op.Separator, Unique: op.Unique}
			break
		}
		scan.Rows.Format = row.Format{Sep: op.Separator}
		if op.Separator == "" {
			scan.Rows.Syntax = row.SortBlanks
		}
		return &plan.Sort{Key: key.Spec{Keys: op.Keys}, Unique: op.Unique}
	}
	return program
}

// command returns the stage as a real program, less the words at some places.
func (s *stage) command(path string, known unix.Command, without []int) plan.Command {
	command := plan.Command{Stage: s.id(), Path: path, Env: s.Env, Standard: known.Op != nil, Finds: known.Finds, Writes: known.Writes}
	for i, word := range s.Texts() {
		if slices.Contains(without, i) {
			continue
		}
		if slices.Contains(known.Inputs, i) && word != input.Stdin && s.Words[i].Pipe == nil {
			command.Files = append(command.Files, plan.Part{Arg: len(command.Args)})
		}
		for _, file := range known.SideFiles {
			if file.Word == i && s.Words[i].Pipe == nil {
				command.Files = append(command.Files, plan.Part{Arg: len(command.Args), Offset: file.Offset})
			}
		}
		command.Args = append(command.Args, word)
	}
	command.Text = Command{}.With(command.Args...).String()
	return command
}

// program plans a command of which nothing is proven.
func (s *stage) program(path string, known unix.Command) (*plan.Program, error) {
	command := s.command(path, known, nil)
	// Inside <(...) it may or may not read stdin, which is not its to take.
	s.idle = s.inside && s.before == nil && s.Stdin == nil
	command.Deaf, command.Idle = s.deaf || s.idle, s.idle
	s.deaf = false // what it makes of its stdin is its own affair, as in bash
	for _, i := range s.pipes() {
		side, err := s.side(s.Words[i].Pipe)
		if err != nil {
			return nil, err
		}
		command.Pipes = append(command.Pipes, plan.Side{Arg: i, Plan: side})
	}
	program := &plan.Program{Commands: []plan.Command{command}, MakesNUL: true}
	if s.isTrusted() && !command.Deaf && command.Pipes == nil {
		program.Split, program.Key = splitAfter(s.before)
	}
	return program, nil
}

// isTrusted reports whether --trust names the program, or the script that it is given, as in python3 map.py.
func (s *stage) isTrusted() bool {
	words := s.Texts()
	names := words[:1]
	if at := slices.IndexFunc(words[1:], func(word string) bool { return !strings.HasPrefix(word, "-") }); at >= 0 {
		names = []string{words[0], words[1+at]}
	}
	return slices.ContainsFunc(s.Trust, func(trusted string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return filepath.Clean(name) == filepath.Clean(trusted) })
	})
}

// splitAfter returns how a trusted program may share the output of a plan. Right after a sort, the lines that agree
// in the first field of its key stay together. Further down from one, nothing says where that field has gone.
func splitAfter(before plan.Plan) (plan.Split, plan.Field) {
	pieces := before.Pieces()
	for i, piece := range slices.Backward(pieces) {
		field, sorts, known := sortedBy(piece)
		switch {
		case sorts && known && i == len(pieces)-1:
			return plan.WholeKeys, field
		case sorts:
			return plan.Whole, plan.Field{}
		}
	}
	return plan.EachLine, plan.Field{}
}

// sortedBy reports whether a piece sorts and, if its output can be cut by that as plain lines, by which field.
func sortedBy(piece plan.Plan) (field plan.Field, sorts, known bool) {
	scan, write := piece[0].(*plan.Scan), piece[len(piece)-1].(*plan.Write)
	var keys []key.Key
	switch node := piece[len(piece)-2].(type) {
	case *plan.Program:
		if node.Sorts == nil {
			return field, node.Split == plan.Whole && filepath.Base(node.Commands[0].Args[0]) == "sort", false
		}
		keys, field.Separator = node.Sorts.Keys, node.Sorts.Separator
	case *plan.Sort:
		per, own, err := node.Keys(row.Named(nil), scan.Rows.Format)
		isPlain := scan.Rows.Syntax == row.Separated || scan.Rows.Syntax == row.SortBlanks
		if err != nil || !isPlain || scan.Rows.Named() || scan.Rows.Input.Zero || node.Select != nil || write.To != row.AsInput {
			return field, true, false
		}
		keys, field.Separator = slices.Concat(per, own), scan.Rows.Sep
	default:
		return field, false, false
	}
	if len(keys) == 0 {
		return field, true, false
	}
	field.Number, field.Order = keys[0].Start.Field, keys[0].Order
	return field, true, keys[0].Start.Char == 0 && keys[0].End.Char == 0
}
