// Package shell turns the text of a pipe, or of a script that holds one, into a plan.
//
//	parse.go    checks the text against the part of bash's language that a plan can stand for
//	expand.go   works out the words
//	plan.go     gives each command its nodes: a tool's from its own flags, and a standard command's from package unix
//
// The text is read once. From then on a command is a list of words, which no shell reads again, so a column's name
// or a file's cannot become a command.
package shell

import (
	"strings"

	"github.com/millrace/millrace/internal/sys/child"
)

// A Pipe is commands, each of which reads what the one before it prints.
type Pipe []Command

// A Command is one stage of a pipe.
type Command struct {
	Env    []string // NAME=VALUE: what the script has exported, and what was written before the command
	Words  []Word
	Stdin  *Word  // after <
	Silent bool   // it has 2>/dev/null
	Strict bool   // any status but 0 ends the script, even that of a grep which finds nothing
	Stage  int    // its number among the commands that the user wrote, from 1
	Place  string // where it stands, like s.sh:3, or --pipe
}

// A Word is text, or a <(...) and the name by which a program opens that.
type Word struct {
	Text string
	Pipe Pipe
}

// With returns the command with other words.
func (c Command) With(words ...string) Command {
	c.Words = make([]Word, len(words))
	for i, text := range words {
		c.Words[i].Text = text
	}
	return c
}

// Texts returns the words as the program would get them.
func (c Command) Texts() []string {
	texts := make([]string, len(c.Words))
	for i, word := range c.Words {
		texts[i] = word.Text
	}
	return texts
}

func (c Command) String() string {
	var words []string
	for _, setting := range c.Env {
		name, value, _ := strings.Cut(setting, "=")
		words = append(words, name+"="+child.Quote(value))
	}
	for _, word := range c.Words {
		if word.Pipe != nil {
			words = append(words, "<("+word.Pipe.String()+")")
		} else {
			words = append(words, child.Quote(word.Text))
		}
	}
	return strings.Join(words, " ")
}

func (p Pipe) String() string {
	commands := make([]string, len(p))
	for i, c := range p {
		commands[i] = c.String()
	}
	return strings.Join(commands, " | ")
}
