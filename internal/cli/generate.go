package cli

import (
	"fmt"
	"slices"
	"strings"
)

var generateFlag = Flag{
	Name: "generate", Arg: "WHAT", Choices: []string{"man", "bash", "zsh", "fish"},
	Help: "print the man page, or the completion script for bash, zsh or fish",
}

// generate returns what one of generateFlag's choices names. urfave/cli's own generators know neither the short
// names nor the values of our flags, and its bash and zsh scripts would run the command at every TAB.
func (c *Command) generate(what string) string {
	return map[string]func() string{
		"man": c.manPage, "bash": c.bashCompletion, "zsh": c.zshCompletion, "fish": c.fishCompletion,
	}[what]()
}

func (c *Command) visibleFlags() []Flag {
	return slices.DeleteFunc(c.allFlags(), func(f Flag) bool { return f.Hidden })
}

func (c *Command) manPage() string {
	var b strings.Builder
	fmt.Fprintf(&b, ".TH %s 1 \"\" \"Millrace %s\" \"Millrace Manual\"\n.nh\n.ad l\n", strings.ToUpper(c.Name), Version())
	fmt.Fprintf(&b, ".SH NAME\n%s \\- %s\n.SH SYNOPSIS\n", c.Name, roff(c.Summary))
	for _, way := range c.Synopsis {
		fmt.Fprintf(&b, ".B %s\n%s\n.br\n", c.Name, roff(way))
	}
	b.WriteString(".SH DESCRIPTION\n")
	for paragraph := range strings.SplitSeq(strings.Trim(c.Description, "\n"), "\n\n") {
		if strings.Contains("\n"+paragraph, "\n ") { // a table, whose lines must stay as they are
			fmt.Fprintf(&b, ".nf\n%s\n.fi\n.PP\n", roff(paragraph))
		} else {
			fmt.Fprintf(&b, "%s\n.PP\n", roff(paragraph))
		}
	}
	b.WriteString(".SH OPTIONS\n")
	for _, f := range c.visibleFlags() {
		fmt.Fprintf(&b, ".TP\n\\fB%s\\fR\n%s\n", roff(f.synopsis()), roff(f.Help))
	}
	fmt.Fprintf(&b, ".SH EXAMPLES\n.nf\n%s\n.fi\n", roff(strings.Trim(c.Examples, "\n")))
	fmt.Fprintf(&b, ".SH SEE ALSO\nThe full manual is \\fIdocs/%s.md\\fR, installed under \\fIshare/doc/millrace\\fR.\n", c.Name)
	return b.String()
}

// roffEscapes keep text from being taken for requests, and punctuation from being typeset, so that it can be pasted.
var roffEscapes = strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, "`", `\(ga`, "^", `\(ha`, "~", `\(ti`, "\n.", "\n\\&.")

func roff(text string) string {
	return roffEscapes.Replace("\n" + text)[1:]
}
