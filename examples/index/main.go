// Index lists, for each word, the files that hold it and how often.
package main

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/millrace/millrace/pkg/mr"
)

var job = mr.Job{Map: findWords, Reduce: listFiles}

func main() { mr.Main(job) }

func findWords(t *mr.Task, line string) error {
	file := path.Base(t.Input())
	for word := range strings.FieldsFuncSeq(strings.ToLower(line), func(r rune) bool { return !unicode.IsLetter(r) }) {
		t.Emit(word, file)
	}
	return nil
}

// listFiles sorts the files itself, since on a cluster a key's values come in no set order.
func listFiles(t *mr.Task, g *mr.Group) error {
	counts := map[string]int{}
	for file := range g.Values() {
		counts[file]++
	}
	var postings []string
	for _, file := range slices.Sorted(maps.Keys(counts)) {
		postings = append(postings, fmt.Sprintf("%s:%d", file, counts[file]))
	}
	t.Emit(g.Key(), strings.Join(postings, " "))
	t.Count("index", "words", 1)
	return nil
}
