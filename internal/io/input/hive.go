package input

import (
	"net/url"
	"slices"
	"strings"
)

// A Partition is the columns that a file gets from the folders above it, which Hive names NAME=VALUE.
type Partition []Label

// A Label is the name and the value of one of those columns.
type Label struct{ Name, Value string }

// hiveNull is how Hive spells a missing value in a folder's name.
const hiveNull = "__HIVE_DEFAULT_PARTITION__"

// LabelOf returns the column that a folder's own name gives, or reports that it gives none.
func LabelOf(folder string) (Label, bool) {
	name, value, found := strings.Cut(folder, "=")
	if value == hiveNull {
		value = ""
	}
	return Label{unescape(name), unescape(value)}, found && name != "" && name[0] != '.'
}

// PartitionOf returns the partition of a file, given its path below the folder that was named.
func PartitionOf(path string) (partition Partition) {
	folders := strings.Split(path, "/")
	for _, folder := range folders[:len(folders)-1] {
		if label, ok := LabelOf(folder); ok {
			partition = append(partition, label)
		}
	}
	return partition
}

// unescape reads %XX as a byte. Hive escapes each % too, so text with any other was not written by it, and is left alone.
func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

// isHidden reports whether a folder's entry is passed over, as the marks and checksums of a job are.
func isHidden(name string) bool { return strings.HasPrefix(name, "_") || strings.HasPrefix(name, ".") }

// A Pruner rules out partitions that hold no row that matters.
type Pruner interface {
	// Keeps may be given only the first columns of a partition.
	Keeps(Partition) bool
	// Inspect opens a file. It returns the names of its columns, and whether to go by Keeps.
	Inspect(Part) (names []string, trusted bool)
	// Unites reports whether the table has the columns of all its files, and not only those of the first.
	Unites() bool
}

// A cachingPruner asks about each folder once, and not about those below one that is ruled out.
type cachingPruner struct {
	Pruner
	last Partition
	kept int  // how many of its first columns have passed
	out  bool // and the next has failed

	pruned bool // it has ruled something out
}

func (c *cachingPruner) Keeps(p Partition) bool {
	same := 0
	for same < min(len(p), len(c.last)) && p[same] == c.last[same] {
		same++
	}
	if c.last = p; same <= c.kept {
		c.kept, c.out = same, false
	}
	for !c.out && c.kept < len(p) {
		if c.out = !c.Pruner.Keeps(p[:c.kept+1]); !c.out {
			c.kept++
		}
	}
	c.pruned = c.pruned || c.out
	return !c.out
}

// expandPruned is expand, less what the pruner rules out. The table must keep its columns: where the files that are left
// would give others, those stay too that are the first to have one.
func expandPruned(names []string, opts Options) ([]operand, error) {
	if opts.Pruner == nil || opts.Parts != nil {
		return expand(names, &opts)
	}
	pruner := &cachingPruner{Pruner: opts.Pruner}
	opts.Pruner = pruner
	all, err := expand(names, &opts)
	keeps := make([]bool, len(all))
	for i, o := range all {
		keeps[i] = pruner.Keeps(o.partition)
	}
	if !pruner.pruned || err != nil {
		return all, err
	}
	trusted, columns := true, make([][]string, len(all))
	inspect := func(o operand) (own []string) {
		if trusted && o.size > 0 && o.name != Stdin {
			own, trusted = pruner.Inspect(Part{Name: o.name, Partition: o.partition})
		}
		return own
	}
	for i, o := range all {
		if pruner.Unites() {
			columns[i] = slices.Clip(inspect(o))
		}
		for at := 0; o.size != 0 && at < len(o.partition); at++ {
			columns[i] = append(columns[i], o.partition[at].Name+"=")
		}
	}
	kept := keepColumns(all, keeps, columns)
	for _, o := range kept {
		if !pruner.Unites() && o.partition != nil {
			inspect(o)
		}
	}
	if opts.Pruner = nil; !trusted || len(kept) == 0 {
		return expand(names, &opts)
	}
	return contents(kept, &opts) // of the zip files that were ruled out
}

// keepColumns returns the files that are to be kept, given the columns that each would add to the table.
func keepColumns(all []operand, keeps []bool, columns [][]string) (kept []operand) {
	order := func(among func(i int) bool) (names []string, firsts []int) {
		seen := map[string]bool{}
		for i := range all {
			for _, name := range columns[i] {
				if among(i) && !seen[name] {
					seen[name], names, firsts = true, append(names, name), append(firsts, i)
				}
			}
		}
		return names, firsts
	}
	wanted, firsts := order(func(int) bool { return true })
	if left, _ := order(func(i int) bool { return keeps[i] }); !slices.Equal(left, wanted) {
		for _, i := range firsts {
			keeps[i] = true
		}
	}
	for i, o := range all {
		if keeps[i] {
			kept = append(kept, o)
		}
	}
	return kept
}
