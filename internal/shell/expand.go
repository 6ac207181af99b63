package shell

// A word that is only text, quotes and quoted variables is put together here. Every other expansion has corners
// that only bash knows, such as the locale's order of a pattern's matches, so bash is asked for the word's value.
// It runs no command then: parse.go has refused all that could, and a $(PIPE) reaches it as a variable.

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/millrace/millrace/internal/lazyregexp"
	"github.com/millrace/millrace/internal/problem"
	"github.com/millrace/millrace/internal/sys/child"
)

// An expander is the state of the shell that would run the script.
type expander struct {
	*Script
	run       func(Pipe) ([]byte, error)
	variables map[string]string // those that the script has set
	exported  map[string]bool
	noUnset   bool
	stages    int

	errExit, pipeFail bool
	decisive          *syntax.CmdSubst // the one whose status is that of the current assignments
}

// Expand carries out the script's assignments, and returns its pipe. run gives what the pipe of a $(...) prints.
func (s *Script) Expand(run func(Pipe) ([]byte, error)) (Pipe, error) {
	e := &expander{Script: s, run: run, variables: map[string]string{}, exported: map[string]bool{}, noUnset: s.path == ""}
	last := len(s.statements) - 1
	for _, statement := range s.statements[:last] {
		if err := e.setting(statement); err != nil {
			return nil, err
		}
	}
	return e.pipe(s.statements[last])
}

func (e *expander) setting(statement *syntax.Stmt) error {
	if call, ok := statement.Cmd.(*syntax.CallExpr); ok {
		for option := range strings.FieldsSeq(literals(call)) {
			is := func(letter, name string) bool {
				return option == name || option[0] == '-' && strings.Contains(option, letter)
			}
			e.noUnset, e.errExit, e.pipeFail = e.noUnset || is("u", "nounset"), e.errExit || is("e", "errexit"), e.pipeFail || option == "pipefail"
		}
		for _, a := range call.Assigns {
			if inner := substitutions(cmp.Or(a.Value, new(syntax.Word)).Parts); inner != nil {
				e.decisive = inner[len(inner)-1]
			}
		}
		return e.assign(call.Assigns, false)
	}
	// The words of export and readonly are all expanded before any is assigned.
	declaration, values := statement.Cmd.(*syntax.DeclClause), map[string]string{}
	for _, a := range declaration.Args {
		if !a.Naked {
			value, err := e.value(a.Value)
			if err != nil {
				return err
			}
			values[a.Name.Value] = value
		}
		e.exported[a.Name.Value] = e.exported[a.Name.Value] || declaration.Variant.Value == "export"
	}
	maps.Copy(e.variables, values)
	return nil
}

func (e *expander) assign(assignments []*syntax.Assign, export bool) error {
	for _, a := range assignments {
		value, err := e.value(a.Value)
		if err != nil {
			return err
		}
		e.variables[a.Name.Value] = value
		e.exported[a.Name.Value] = e.exported[a.Name.Value] || export
	}
	return nil
}

// environment returns the script's changes to the environment.
func (e *expander) environment() (changes []string) {
	for _, name := range slices.Sorted(maps.Keys(e.variables)) {
		if _, inherited := os.LookupEnv(name); inherited || e.exported[name] {
			changes = append(changes, name+"="+e.variables[name])
		}
	}
	return changes
}

func (e *expander) pipe(statement *syntax.Stmt) (Pipe, error) {
	var pipe Pipe
	for _, stage := range stagesOf(statement) {
		command, err := e.command(stage)
		if err != nil {
			return nil, err
		}
		pipe = append(pipe, command)
	}
	return pipe, nil
}

func (e *expander) command(stage *syntax.Stmt) (Command, error) {
	e.stages++
	call := stage.Cmd.(*syntax.CallExpr)
	command := Command{Stage: e.stages, Place: e.placeOf(stage.Pos().Line())}
	for _, arg := range call.Args {
		words, err := e.words(arg)
		if err != nil {
			return command, err
		}
		command.Words = append(command.Words, words...)
	}
	if len(command.Words) == 0 || command.Words[0].Pipe != nil {
		return command, e.refuse("a stage with no program", call, "set the variable that names it")
	}
	for _, redirect := range stage.Redirs {
		if silences(redirect) {
			command.Silent = true
			continue
		}
		words, err := e.words(redirect.Word)
		if err != nil {
			return command, err
		}
		if len(words) != 1 {
			return command, e.refuse(fmt.Sprintf("a < with %d files", len(words)), redirect, "put the name in double quotes")
		}
		command.Stdin = &words[0]
	}
	namePipes(command.Words)
	own := *e
	own.variables, own.exported = maps.Clone(e.variables), maps.Clone(e.exported)
	err := own.assign(call.Assigns, true)
	command.Env = own.environment()
	return command, err
}

// namePipes calls each <(...) as bash does, since a program may print the name: by the highest free descriptor below 64.
func namePipes(words []Word) {
	fd := 64
	for i := range words {
		for inUse := words[i].Pipe != nil; inUse; {
			fd--
			words[i].Text = fmt.Sprint("/dev/fd/", fd)
			_, err := os.Stat(words[i].Text)
			inUse = err == nil
		}
	}
}

// words expands one word as written, which may give several or none.
func (e *expander) words(word *syntax.Word) ([]Word, error) {
	if inner := pipeOf(word); inner != nil {
		pipe, err := e.pipe(inner.Stmts[0])
		return []Word{{Pipe: pipe}}, err
	}
	texts, err := e.expand(word, false)
	return Command{}.With(texts...).Words, err
}

// value expands the right side of an assignment, which is not split.
func (e *expander) value(word *syntax.Word) (string, error) {
	if word == nil {
		return "", nil
	}
	texts, err := e.expand(word, true)
	return strings.Join(texts, ""), err
}

func (e *expander) expand(word *syntax.Word, whole bool) ([]string, error) {
	printed := map[*syntax.CmdSubst]string{}
	for _, inner := range substitutions(word.Parts) {
		pipe, err := e.pipe(inner.Stmts[0])
		if err != nil {
			return nil, err
		}
		for i := range pipe {
			pipe[i].Strict = e.errExit && inner == e.decisive && (e.pipeFail || i == len(pipe)-1)
		}
		out, err := e.run(pipe)
		if err != nil {
			return nil, err
		}
		printed[inner] = strings.TrimRight(strings.ReplaceAll(string(out), "\x00", ""), "\n")
	}
	if text, ok := e.plain(word.Parts, printed, false, whole); ok {
		return []string{text}, nil
	}
	return e.askBash(word, printed, whole)
}

// substitutions returns the outermost $(...) among parts, in order.
func substitutions(parts []syntax.WordPart) (found []*syntax.CmdSubst) {
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.CmdSubst:
			found = append(found, part)
		case *syntax.DblQuoted:
			found = append(found, substitutions(part.Parts)...)
		}
	}
	return found
}

// plain puts a word together, or reports false if it is not so simple.
func (e *expander) plain(parts []syntax.WordPart, printed map[*syntax.CmdSubst]string, quoted, whole bool) (string, bool) {
	var word strings.Builder
	for _, part := range parts {
		text, ok := "", false
		switch part := part.(type) {
		case *syntax.Lit:
			text, ok = part.Value, !strings.Contains(e.source(part), `\`) && (quoted || !strings.ContainsAny(part.Value, "*?[{~"))
		case *syntax.SglQuoted:
			text, ok = part.Value, !part.Dollar
		case *syntax.DblQuoted:
			text, ok = e.plain(part.Parts, printed, true, whole)
			ok = ok && !part.Dollar
		case *syntax.CmdSubst:
			text, ok = printed[part], quoted || whole
		case *syntax.ParamExp:
			text, ok = e.lookUp(part.Param.Value)
			ok = ok && (quoted || whole) && strings.Trim(e.source(part), "${}") == part.Param.Value
		}
		if !ok {
			return "", false
		}
		word.WriteString(text)
	}
	return word.String(), true
}

func (e *expander) lookUp(name string) (string, bool) {
	if n, err := strconv.Atoi(name); err == nil && 1 <= n && n <= len(e.args) {
		return e.args[n-1], true
	}
	if value, ok := e.variables[name]; ok {
		return value, true
	}
	value, ok := os.LookupEnv(name)
	return value, ok && !slices.Contains([]string{"IFS", "PWD", "OLDPWD", "OPTIND", "PS1", "PS2"}, name) // bash sets these afresh
}

func (e *expander) askBash(word *syntax.Word, printed map[*syntax.CmdSubst]string, whole bool) ([]string, error) {
	var script, text strings.Builder
	for name, value := range e.variables {
		fmt.Fprintf(&script, "%s=%s\n", name, child.QuoteAll(value))
	}
	from := word.Pos().Offset()
	for i, inner := range substitutions(word.Parts) {
		fmt.Fprintf(&script, "millrace_printed_%d=%s\n", i, child.QuoteAll(printed[inner]))
		fmt.Fprintf(&text, "%s${millrace_printed_%d}", e.text[from:inner.Pos().Offset()], i)
		from = inner.End().Offset()
	}
	text.WriteString(e.text[from:word.End().Offset()])
	if e.noUnset {
		script.WriteString("set -u\n")
	}
	if whole {
		fmt.Fprintf(&script, "millrace_value=%s && builtin printf '%%s\\0' '' \"$millrace_value\"\n", &text)
	} else {
		fmt.Fprintf(&script, "builtin printf '%%s\\0' '' %s\n", &text)
	}

	bash := exec.Command("bash", slices.Concat([]string{"-c", `builtin eval "$(</dev/stdin)"`, cmp.Or(e.path, "bash")}, e.args)...)
	var stderr bytes.Buffer
	bash.Stdin, bash.Stderr, bash.Env = strings.NewReader(script.String()), &stderr, append(os.Environ(), "BASH_ENV=")
	out, err := bash.Output()
	if _, ran := errors.AsType[*exec.ExitError](err); err != nil && !ran {
		return nil, e.refuse("this expansion without bash, which cannot be run", word, "install bash, or put the word in quotes")
	}
	fields := strings.Split(string(out), "\x00")
	if err != nil || len(fields) < 2 {
		return nil, e.explain(word, stderr.String())
	}
	return fields[1 : len(fields)-1], nil
}

var (
	unbound  = lazyregexp.New(`\$?(\w+): unbound variable`)
	bashLine = lazyregexp.New(`(?m)^.*?line \d+: `)
)

// explain words bash's complaint. A variable that is not set is mostly one that the user's shell has and did not export.
func (e *expander) explain(word *syntax.Word, complaint string) error {
	place := e.placeOf(word.Pos().Line())
	found := unbound.FindStringSubmatch(complaint)
	if found == nil {
		return fmt.Errorf("%s: %s", place, strings.TrimSpace(bashLine.ReplaceAllString(complaint, "")))
	}
	err := fmt.Errorf("%s: the variable $%s is not set", place, found[1])
	if _, isName := strconv.Atoi(found[1]); isName == nil && e.path != "" {
		return problem.Hint(err, "give the script's arguments after its name")
	}
	return problem.Hint(err, "export it; or, if it is meant for the program, put it in single quotes")
}
