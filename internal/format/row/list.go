package row

import (
	"strconv"
	"strings"

	"github.com/millrace/millrace/internal/problem"
)

// An ItemKind says what an element of a LIST stands for.
type ItemKind int

// The kinds of item.
const (
	Fields   ItemKind = iota // 3, 2-4, -4 or 7-
	Name                     // a column's name, or a path into JSON
	Constant                 // =TEXT
	FileName                 // @file
	All                      // *
	Added                    // in a Pick only: a column that the tool has computed
)

// An Item is one element of a LIST, as the user wrote it.
type Item struct {
	Kind     ItemKind
	From, To int      // the fields, less To, which may be ToEnd
	Text     string   // a name or a constant
	Path     []string // for JSON: a name, cut at its dots
	As       string   // the name that --select gives it
	Drop     bool     // --select leaves it out
	Digits   string   // how Fields were spelt, which may also be a column's name
	Word     string   // all of it
}

// ParseList parses the LIST that is given to an option. For JSON, digits are a name like any other.
func ParseList(option, list string, syntax Syntax) ([]Item, error) {
	return parseList(option, list, func(word string) Item { return parseItem(word, syntax) })
}

// ParseSelect parses the LIST of --select, which may also hold *, !NAME and NEW=NAME.
func ParseSelect(list string, syntax Syntax) ([]Item, error) {
	return parseList("--select", list, func(word string) (it Item) {
		switch parts := splitUnescaped(word, '='); {
		case strings.TrimSpace(word) == "*":
			it = Item{Kind: All}
		case word[0] == '!' && len(word) > 1:
			it = parseItem(word[1:], syntax)
			it.Drop = true
		case len(parts) > 1 && parts[0] != "" && len(word) > len(parts[0])+1:
			it = parseItem(word[len(parts[0])+1:], syntax)
			it.As = strings.TrimSpace(unescape(parts[0]))
		default:
			it = parseItem(word, syntax)
		}
		return it
	})
}

func parseList(option, list string, parse func(word string) Item) ([]Item, error) {
	var items []Item
	for _, word := range splitUnescaped(list, ',') {
		if strings.TrimSpace(word) == "" {
			return nil, problem.Usagef("%s %s: an item of the list is empty", option, problem.Quote(list))
		}
		it := parse(word)
		it.Word = unescape(word)
		items = append(items, it)
	}
	return items, nil
}

func parseItem(word string, syntax Syntax) Item {
	it := Item{Kind: Name, Text: unescape(word), Path: SplitPath(word)}
	from, to, isRange := strings.Cut(strings.TrimSpace(word), "-")
	switch {
	case word == "@file":
		it.Kind = FileName
	case word[0] == '=':
		it.Kind, it.Text = Constant, it.Text[1:]
	case syntax != JSON && IsDigits(word):
		if !isRange {
			to = from
		}
		// What is no range of fields, like 0 or 2026-01, can only be a name.
		fields := Item{From: fieldNumber(from, 1) - 1, To: fieldNumber(to, ToEnd), Digits: strings.TrimSpace(word)}
		if fields.From >= 0 && fields.To > fields.From && from+to != "" {
			return fields
		}
	}
	return it
}

// AsName returns an item of Fields as the name that its digits spell.
func (it Item) AsName() Item {
	return Item{Kind: Name, Text: it.Digits, Path: []string{it.Digits}, As: it.As, Drop: it.Drop, Word: it.Word}
}

// FirstField is the list that stands for a key where none is given.
var FirstField = []Item{{Kind: Fields, To: 1, Word: "1"}}

// IsDigits reports whether a word is written like a field's number, or a range of them.
func IsDigits(word string) bool {
	from, to, _ := strings.Cut(strings.TrimSpace(word), "-")
	return strings.Trim(from+to, "0123456789") == ""
}

// fieldNumber takes a number that is out of bounds for 0.
func fieldNumber(digits string, absent int) int {
	if digits == "" {
		return absent
	}
	if n, err := strconv.Atoi(digits); err == nil && n <= MaxFields {
		return n
	}
	return 0
}

// SplitList cuts a list of names at its commas. A backslash protects one.
func SplitList(list string) []string { return splitNames(list, ',') }

func splitNames(text string, sep byte) []string {
	words := splitUnescaped(text, sep)
	for i, word := range words {
		words[i] = unescape(word)
	}
	return words
}

// SplitPath cuts a path into JSON at its dots. A backslash protects one.
func SplitPath(path string) []string { return splitNames(path, '.') }

// splitUnescaped cuts text at each sep that no backslash protects.
func splitUnescaped(text string, sep byte) (parts []string) {
	start := 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case sep:
			parts, start = append(parts, text[start:i]), i+1
		}
	}
	return append(parts, text[start:])
}

var unescape = strings.NewReplacer(`\\`, `\`, `\,`, `,`, `\.`, `.`, `\=`, `=`, `\@`, `@`).Replace
