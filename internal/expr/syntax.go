package expr

// The syntax is expr-lang's. Its tokens are looked over before its parser sees them, to refuse what it would
// read as something other than was meant, and to hide the numbers: it knows only int64 and float64.

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/conf"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/parser/lexer"
	"github.com/rivo/uniseg"

	"github.com/millrace/millrace/internal/lazyregexp"
	"github.com/millrace/millrace/internal/problem"
)

// The limits on one expression.
const (
	maxLength  = 64 << 10 // bytes
	maxNesting = 100      // brackets inside each other
	maxTerms   = 2000     // names, constants, operators and calls, but for the constants of a list after "in"
)

// A source is one step. Places in it count characters, as expr-lang's do.
type source struct {
	kind    StepKind
	name    string   // what it defines
	path    []string // if it comes from Reach
	within  []string // the path inside that column which it sets, after Nest
	text    string   // the expression, or the text of a --set
	offsets []int    // where each character of text starts, and where the last ends
	tokens  []lexer.Token
	tree    ast.Node
}

// between returns the text from one place up to another.
func (s *source) between(from, to int) string { return s.text[s.offsets[from]:s.offsets[to]] }

func (s *source) end() int { return len(s.offsets) - 1 }

// title names the step in a message.
func (s *source) title() string {
	return strings.TrimSpace(s.kind.String() + " " + strings.Join(append([]string{s.name}, s.within...), "."))
}

func (s *source) parse() error {
	if len(s.text) > maxLength {
		return problem.Usagef("%s: the expression is longer than %d KiB", s.title(), maxLength>>10)
	}
	for offset := range s.text {
		s.offsets = append(s.offsets, offset)
	}
	s.offsets = append(s.offsets, len(s.text))
	if err := s.lex(); err != nil {
		return err
	}
	masked := []byte(s.text)
	for _, token := range s.tokens {
		if token.Kind == lexer.Number {
			copy(masked[s.offsets[token.From]:], strings.Repeat("0", len(token.Value)))
		}
	}
	tree, err := parser.ParseWithConfig(string(masked), new(conf.Config)) // with no limit on the nodes: the length bounds them
	if err != nil {
		return s.syntaxError(err)
	}
	s.tree = tree.Node
	return nil
}

func (s *source) lex() error {
	lex := lexer.New()
	lex.Reset(file.NewSource(s.text))
	depth, last := 0, lexer.Token{}
	for {
		token, err := lex.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return s.syntaxError(err)
		}
		if token.Kind == lexer.EOF {
			token.From, token.To = s.end(), s.end()
		}
		depth += nesting(token)
		if depth > maxNesting {
			return s.errorAt(token.From, fmt.Errorf("brackets are nested more than %d deep", maxNesting), "")
		}
		if err := s.checkToken(last, token); err != nil {
			return err
		}
		s.tokens, last = append(s.tokens, token), token
	}
}

// nesting returns 1 for a bracket that opens, and -1 for one that closes.
func nesting(token lexer.Token) int {
	switch {
	case token.Is(lexer.Bracket, "(", "[", "{"):
		return 1
	case token.Is(lexer.Bracket):
		return -1
	}
	return 0
}

// refused holds the operators that expressions do not have, and what to write in their place.
var refused = map[string]string{
	";":    "give each step an option of its own",
	"let":  `--let names a value; field("let") reads a column of that name`,
	"if":   `write TEST ? A : B; field("if") reads a column of that name`,
	"else": `write TEST ? A : B; field("else") reads a column of that name`,
	"|":    `write "or" between tests, and f(x) for a call`,
	"&":    `write "and" between tests`,
	"=":    "== compares",
}

// bareDate matches 2026-01-31, 2026/1/31, 2026-01 and 31.01.2026.
var bareDate = lazyregexp.New(`^(\d{4}-[01]\d-[0-3]\d|(19|20)\d\d([-/.]\d\d?[-/.]\d\d?|-0\d)|\d\d?[-/.]\d\d?[-/.](19|20)\d\d)(T|\b)`)

// checkToken refuses a token, or what lies between it and the last one, if it would be misread.
func (s *source) checkToken(last, token lexer.Token) error {
	for at := last.To; at < token.From; at++ {
		if s.between(at, at+1) == "/" {
			return s.errorAt(at, errors.New("an expression has no comments"), "floor(a / b) divides and rounds down")
		}
	}
	hint, isRefused := refused[token.Value]
	switch {
	case token.Kind == lexer.Operator && isRefused && !last.Is(lexer.Operator, ".", "?."):
		return s.errorAt(token.From, fmt.Errorf("an expression has no %q", token.Value), hint)
	case token.Kind != lexer.Number:
	case token.Value[0] == '.' && last.To == token.From && (last.Is(lexer.Identifier) || last.Is(lexer.Bracket, "]", ")")):
		return s.errorAt(token.From, errors.New("a number cannot follow a dot"),
			fmt.Sprintf("write %s[%s]", last.Value, strings.Trim(token.Value, ".")))
	case len(token.Value) < len(s.text)-s.offsets[token.From] && strings.ContainsAny(s.between(token.To, token.To+1), "-/."):
		if date := bareDate.FindStringSubmatch(s.between(token.From, s.end())); date != nil {
			return s.errorAt(token.From, fmt.Errorf("the date %s needs quotes", date[1]),
				fmt.Sprintf("write %q; for arithmetic, put spaces around the operators", date[1]))
		}
	}
	return nil
}

// syntaxError puts an error of expr-lang's into the terms of this language.
func (s *source) syntaxError(err error) error {
	located, ok := errors.AsType[*file.Error](err)
	if !ok {
		return problem.Usagef("%s: %w", s.title(), err)
	}
	at, message, hint := min(max(located.From, 0), s.end()), located.Message, ""
	switch {
	case strings.Contains(message, "escape"):
		message, hint = "a backslash in quotes starts an escape, and this is none", "write a pattern in backquotes, as in `\\d+`"
	case strings.Contains(message, "not terminated"):
		message = "a quote is not closed"
	case strings.Contains(message, "comment"):
		message = "an expression has no comments"
	case strings.Contains(message, "coalesce"):
		message, hint = "?? needs brackets beside another operator", "write (a ?? b) + c or a ?? (b + c)"
	case strings.Contains(message, "EOF"), strings.Contains(message, "unexpected end"):
		at, message = s.end(), "the expression ends too soon"
	case strings.HasPrefix(message, "unexpected token"):
		message = "unexpected " + problem.Quote(s.between(at, min(max(located.To, at), s.end())))
		hint = s.unexpectedHint(at)
	}
	return s.errorAt(at, errors.New(message), hint)
}

func (s *source) unexpectedHint(at int) string {
	if at == s.tokens[0].From {
		return `inside "double quotes" the shell takes $1 for its own; put the expression in 'single quotes'`
	}
	for i, token := range s.tokens[1:] {
		switch {
		case token.From != at || token.Kind != lexer.Identifier:
		case token.Value == "AND" || token.Value == "OR" || token.Value == "IN":
			return "write " + strings.ToLower(token.Value) + " in lower case"
		case s.tokens[i].Kind == lexer.Identifier && i >= 2 && s.tokens[i-1].Value == "(" && s.tokens[i-2].Kind == lexer.Identifier:
			return fmt.Sprintf("field(%q) reads a column with a space in its name, and field(%q) one that reducer made of it",
				s.tokens[i].Value+" "+token.Value, s.spelling(s.tokens[i-2].From))
		case s.tokens[i].Kind == lexer.Identifier:
			return fmt.Sprintf("field(%q) reads a column with a space in its name", s.tokens[i].Value+" "+token.Value)
		}
	}
	return ""
}

// errorAt returns a usage error that points at a place.
func (s *source) errorAt(at int, cause error, hint string) error {
	return s.pointAt(at, problem.Usagef("%s: %w", s.title(), cause), hint)
}

// pointAt gives err two hints, which show the expression and a caret under the place, and then the given one.
func (s *source) pointAt(at int, err error, hint string) error {
	const reach = 50 // characters on either side
	from, to := max(at-reach, 0), min(at+reach, s.end())
	before, after := printable(s.between(from, at)), printable(s.between(at, to))
	if from > 0 {
		before = "..." + before
	}
	if to < s.end() {
		after += "..."
	}
	err = problem.Hint(err, "| %s%s", before, after)
	err = problem.Hint(err, "| %s^", strings.Repeat(" ", uniseg.StringWidth(before)))
	if hint != "" {
		err = problem.Hint(err, "%s", hint)
	}
	return err
}

func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return ' '
		}
		return r
	}, text)
}

// spelling returns the text of the call whose name is at a place, up to its closing bracket.
func (s *source) spelling(at int) string {
	depth := 0
	for _, token := range s.tokens {
		if token.From <= at {
			continue
		}
		depth += nesting(token)
		if depth == 0 {
			return s.between(at, token.To)
		}
	}
	return ""
}

// walk visits each part of a tree once. ast.Walk would take exponential time, since a <= x < b has x in it twice.
func walk(tree ast.Node, seen map[ast.Node]bool, visit func(ast.Node)) {
	if tree == nil || seen[tree] {
		return
	}
	seen[tree] = true
	var parts []ast.Node
	switch tree := tree.(type) {
	case *ast.UnaryNode:
		parts = []ast.Node{tree.Node}
	case *ast.BinaryNode:
		parts = []ast.Node{tree.Left, tree.Right}
	case *ast.ChainNode:
		parts = []ast.Node{tree.Node}
	case *ast.MemberNode:
		parts = []ast.Node{tree.Node, tree.Property}
	case *ast.SliceNode:
		parts = []ast.Node{tree.Node, tree.From, tree.To}
	case *ast.ConditionalNode:
		parts = []ast.Node{tree.Cond, tree.Exp1, tree.Exp2}
	case *ast.CallNode:
		parts = tree.Arguments
	case *ast.BuiltinNode:
		parts = tree.Arguments
	case *ast.ArrayNode:
		parts = tree.Nodes
	}
	for _, part := range parts {
		walk(part, seen, visit)
	}
	visit(tree)
}
