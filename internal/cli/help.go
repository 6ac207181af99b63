package cli

import (
	"fmt"
	"runtime/debug"
	"strings"
)

// version is set by the linker in a release build.
var version string

// Version returns the version of Millrace.
func Version() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}

const (
	helpWidth  = 80
	helpIndent = 28 // where the text beside an option starts
)

// Help returns the text of --help.
func (c *Command) Help() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s - %s\n\nUsage:\n", c.Name, c.Summary)
	for _, way := range c.Synopsis {
		fmt.Fprintf(&b, "  %s %s\n", c.Name, way)
	}
	fmt.Fprintf(&b, "\n%s\n\nOptions:\n", strings.Trim(c.Description, "\n"))
	for _, f := range c.visibleFlags() {
		b.WriteString(f.helpEntry())
	}
	b.WriteString("\nExamples:\n")
	for line := range strings.Lines(strings.Trim(c.Examples, "\n")) {
		b.WriteString("  " + line)
	}
	return b.String() + "\n"
}

// synopsis returns the flag as help lists it, like "-S, --buffer-size SIZE".
func (f Flag) synopsis() string {
	text := "--" + f.Name
	if f.Short != "" {
		text = "-" + f.Short + ", " + text
	}
	switch {
	case f.Implied != "":
		return text + "[=" + f.Arg + "]"
	case f.Arg != "":
		return text + " " + f.Arg
	default:
		return text
	}
}

func (f Flag) helpEntry() string {
	var entry strings.Builder
	line := "  " + f.synopsis()
	if f.Short == "" {
		line = "    " + line
	}
	for i, word := range strings.Fields(f.Help) {
		if i == 0 && len(line) > helpIndent-2 || len(line)+1+len(word) > helpWidth {
			entry.WriteString(line + "\n")
			line = ""
		}
		line = fmt.Sprintf("%-*s %s", helpIndent-1, line, word)
	}
	return entry.String() + line + "\n"
}
