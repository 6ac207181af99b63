// Package lazyregexp compiles a regular expression when it is first used.
//
// A package-level regexp.MustCompile costs every start of every tool, though most patterns serve only a rare hint.
package lazyregexp

import (
	"os"
	"regexp"
	"strings"
	"sync"
)

// A Regexp returns the compiled expression when called. The usual methods can be called on it directly.
type Regexp func() *regexp.Regexp

// New is regexp.MustCompile, put off. Under go test it is not put off, so that a wrong pattern cannot hide.
func New(pattern string) Regexp {
	compile := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
	if len(os.Args) > 0 && strings.HasSuffix(os.Args[0], ".test") {
		compile()
	}
	return compile
}

// MatchString is that of regexp.Regexp.
func (r Regexp) MatchString(s string) bool { return r().MatchString(s) }

// Find is that of regexp.Regexp.
func (r Regexp) Find(b []byte) []byte { return r().Find(b) }

// FindString is that of regexp.Regexp.
func (r Regexp) FindString(s string) string { return r().FindString(s) }

// FindSubmatch is that of regexp.Regexp.
func (r Regexp) FindSubmatch(b []byte) [][]byte { return r().FindSubmatch(b) }

// FindStringSubmatch is that of regexp.Regexp.
func (r Regexp) FindStringSubmatch(s string) []string { return r().FindStringSubmatch(s) }

// ReplaceAllString is that of regexp.Regexp.
func (r Regexp) ReplaceAllString(s, with string) string { return r().ReplaceAllString(s, with) }
