package cli

import (
	"fmt"
	"strings"
)

// What a shell should offer as an option's value follows from what the value is called.
func (f Flag) takesFile() bool   { return f.Arg == "FILE" || f.Arg == "PATH" }
func (f Flag) takesFolder() bool { return f.Arg == "DIR" }

func (f Flag) spellings() []string {
	if f.Short == "" {
		return []string{"--" + f.Name}
	}
	return []string{"-" + f.Short, "--" + f.Name}
}

// bashScript takes the name, the cases for options with values, all options, and the words.
// It needs neither the bash-completion package nor a bash newer than macOS's.
const bashScript = `_millrace_%[1]s() {
  local word=${COMP_WORDS[COMP_CWORD]} option=${COMP_WORDS[COMP_CWORD-1]} offer match
  # bash cuts --name=value into three words.
  if [[ $word == = ]]; then word=; elif [[ $option == = ]]; then option=${COMP_WORDS[COMP_CWORD-2]}; fi
  case $option in
%[2]s    *) if [[ $word == -* ]]; then offer=(-W '%[3]s %[4]s'); else offer=(-f -W '%[5]s'); fi ;;
  esac
  COMPREPLY=()
  while IFS= read -r match; do COMPREPLY+=("$match"); done < <(compgen "${offer[@]}" -- "$word")
}
complete -o filenames -F _millrace_%[1]s %[1]s
`

func (c *Command) bashCompletion() string {
	var cases strings.Builder
	var options []string
	for _, f := range c.visibleFlags() {
		options = append(options, "--"+f.Name)
		offer := "-W '" + strings.Join(f.Choices, " ") + "'"
		switch {
		case f.Arg == "" || f.Implied != "":
			continue
		case f.takesFile():
			offer = "-f"
		case f.takesFolder():
			offer = "-d"
		}
		fmt.Fprintf(&cases, "    %s) offer=(%s) ;;\n", strings.Join(f.spellings(), "|"), offer)
	}
	foreign, words := c.splitWords()
	return fmt.Sprintf(bashScript, c.Name, &cases, strings.Join(options, " "), strings.Join(foreign, " "), strings.Join(words, " "))
}

// splitWords parts the words that are options in another program's syntax, like -input, from the rest.
func (c *Command) splitWords() (foreign, words []string) {
	for _, word := range c.Words {
		if strings.HasPrefix(word, "-") {
			foreign = append(foreign, word)
		} else {
			words = append(words, word)
		}
	}
	return foreign, words
}

var zshEscapes = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, ":", `\:`, "'", `'\''`)

func (c *Command) zshCompletion() string {
	var b strings.Builder
	fmt.Fprintf(&b, "#compdef %s\n\n_arguments -s -S \\\n", c.Name)
	for _, f := range c.visibleFlags() {
		for _, spelling := range f.spellings() {
			attachment, value := f.zshValue(spelling)
			fmt.Fprintf(&b, "  '*%s%s[%s]%s' \\\n", spelling, attachment, zshEscapes.Replace(f.Help), value)
		}
	}
	foreign, words := c.splitWords()
	for _, option := range foreign {
		fmt.Fprintf(&b, "  '*%s' \\\n", option)
	}
	fmt.Fprintf(&b, "  '*: : _alternative \"words:word:(%s)\" files:file:_files'\n", strings.Join(words, " "))
	return b.String()
}

// zshValue returns, in the language of _arguments, how a value is attached to the option and what it may be.
func (f Flag) zshValue(spelling string) (attachment, value string) {
	if f.Arg == "" {
		return "", ""
	}
	value = ":" + zshEscapes.Replace(f.Arg) + ":"
	switch {
	case f.Choices != nil:
		value += "(" + strings.Join(f.Choices, " ") + ")"
	case f.takesFile():
		value += "_files"
	case f.takesFolder():
		value += "_files -/"
	}
	switch {
	case f.Implied != "":
		return "=-", ":" + value
	case strings.HasPrefix(spelling, "--"):
		return "=", value
	default:
		return "+", value
	}
}

var fishEscapes = strings.NewReplacer(`\`, `\\`, "'", `\'`)

func (c *Command) fishCompletion() string {
	var b strings.Builder
	for _, f := range c.visibleFlags() {
		fmt.Fprintf(&b, "complete -c %s -l %s", c.Name, f.Name)
		if f.Short != "" {
			b.WriteString(" -s " + f.Short)
		}
		switch {
		case f.Arg == "" || f.Implied != "":
		case f.takesFile():
			b.WriteString(" -r")
		case f.takesFolder():
			b.WriteString(" -x -a '(__fish_complete_directories)'")
		default:
			b.WriteString(" -x -a '" + strings.Join(f.Choices, " ") + "'")
		}
		fmt.Fprintf(&b, " -d '%s'\n", fishEscapes.Replace(f.Help))
	}
	foreign, words := c.splitWords()
	for _, option := range foreign {
		fmt.Fprintf(&b, "complete -c %s -o %s\n", c.Name, option[1:])
	}
	fmt.Fprintf(&b, "complete -c %s -a '%s'\n", c.Name, strings.Join(words, " "))
	return b.String()
}
