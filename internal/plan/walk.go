package plan

import (
	"fmt"
	"iter"
	"slices"

	"github.com/millrace/millrace/internal/io/input"
)

// Sides returns the places of the plans that feed a node.
func Sides(node Node) (sides []*Plan) {
	switch node := node.(type) {
	case *Scan:
		if node.From != nil {
			sides = append(sides, &node.From)
		}
	case *Join:
		return Sides(&node.Right)
	case *Program:
		for _, command := range node.Commands {
			for i := range command.Pipes {
				sides = append(sides, &command.Pipes[i].Plan)
			}
		}
	}
	return sides
}

// All yields the nodes of the plan, and of all those that feed them.
func (p Plan) All() iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for _, node := range p {
			for _, side := range Sides(node) {
				for inner := range side.All() {
					if !yield(inner) {
						return
					}
				}
			}
			if !yield(node) {
				return
			}
		}
	}
}

// Ends returns the Scan and the Write of a piece.
func (p Plan) Ends() (*Scan, *Write) { return p[0].(*Scan), p[len(p)-1].(*Write) }

// Only returns the one node of a piece between its ends, if it has just one, and that is a T.
func Only[T Node](piece Plan) (node T, ok bool) {
	if len(piece) == 3 {
		node, ok = piece[1].(T)
	}
	return node, ok
}

// Redirected returns the file, if the plan does nothing but give one as stdin.
func (p Plan) Redirected() string {
	if node, ok := Only[*Copy](p); ok && node.Redirect {
		return p[0].(*Scan).Files[0]
	}
	return ""
}

// EndsInBytes reports whether the last stage is a standard command or a program, and so no tool.
func (p Plan) EndsInBytes() bool {
	pieces := p.Pieces()
	scan, _ := pieces[len(pieces)-1].Ends()
	return scan.Bytes
}

// Stdin returns the Scan that reads the plan's stdin, or nil if the plan names all its input itself.
func (p Plan) Stdin() *Scan {
	piece := p.Pieces()[0]
	if node, ok := piece[len(piece)-2].(*Program); ok && node.Commands[0].Deaf {
		return nil
	}
	for _, scan := range piece.Scans() {
		if scan.IsPiped() || slices.Contains(scan.Files, input.Stdin) {
			return scan
		}
	}
	return nil
}

// Notes returns a line for each program that has only one core, though it was not known to need the whole stream.
func (p Plan) Notes() (notes []string) {
	for node := range p.All() {
		if program, ok := node.(*Program); ok && program.IsUnknown() && !program.Commands[0].BuiltIn {
			notes = append(notes, fmt.Sprintf("note: %v: one copy gets the whole stream, as it is not known to take each line by itself", program.Commands[0].Stage))
		}
	}
	return notes
}
