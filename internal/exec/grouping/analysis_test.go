package grouping

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/millrace/millrace/internal/engine/agg"
	"github.com/millrace/millrace/internal/exec/piece"
	"github.com/millrace/millrace/internal/format/row"
	"github.com/millrace/millrace/internal/key"
	"github.com/millrace/millrace/internal/plan"
)

func keyOf(line string) string { return line[:strings.IndexByte(line, '\t')] }

// byFirstRow puts the lines of the oracle, which are in key order, in that of the keys' first lines.
func byFirstRow(output string, lines []string) string {
	rows := map[string]string{}
	for line := range strings.Lines(output) {
		rows[keyOf(line)] = line
	}
	var ordered strings.Builder
	for _, line := range lines {
		ordered.WriteString(rows[keyOf(line)])
		delete(rows, keyOf(line))
	}
	return ordered.String()
}

func TestGroupsComeInTheOrderOfTheirFirstRows(t *testing.T) {
	eachTrial(t, 100, func(t trial) {
		lines, aggregates := t.lines(), t.some(all)
		opts := options(t.T, aggregates...)
		opts.Order = plan.ByFirstRow
		t.compare(aggregates, t.run(opts, lines), byFirstRow(oracle(lines, aggregates, -1), lines))
	})
}

// Keys that keep a trend are not hashed, until a row breaks it or is too large, in one worker or only between two.
func TestSortedKeysGiveWhatOthersDo(t *testing.T) {
	eachTrial(t, 120, func(t trial) {
		var lines []string
		kinds, longest, format := 1+t.IntN(1+t.IntN(7)), 1+t.IntN(6), []string{"%d", "%04d", "a long start for all keys/%d"}[t.IntN(3)]
		for k := range t.IntN(1 << (2 + t.IntN(9))) {
			for range t.IntN(longest + 1) {
				lines = append(lines, fmt.Sprintf(format+"\t%s", k, t.value(kinds)))
			}
		}
		switch t.IntN(4) {
		case 0:
			slices.Reverse(lines)
		case 1:
			lines = slices.Concat(lines, lines[t.IntN(len(lines)+1):])
		}
		aggregates := t.some(strings.Fields("count present sum min max mean var"))
		opts, want := options(t.T, aggregates...), oracle(lines, aggregates, -1)
		if opts.Unsorted = t.IntN(3) == 0; !opts.Unsorted {
			opts.Order, want = plan.ByFirstRow, byFirstRow(want, lines)
		}
		t.compare(aggregates, t.run(opts, lines), want)
	})
}

// So many keys are sharded, and encoded without the sorter of states unless a long one comes among them.
func TestManyKeysKeepTheOrderOfTheirFirstRows(t *testing.T) {
	eachTrial(t, 2, func(t trial) {
		lines := make([]string, 120_000)
		for i := range lines {
			lines[i] = t.digits(6) + "\t1"
		}
		if strings.HasSuffix(t.Name(), "1") {
			lines[100_000] = strings.Repeat("k", 300) + "\t1"
		}
		opts := options(t.T, "count")
		opts.Order, opts.Memory = plan.ByFirstRow, 16<<20
		t.compare(nil, t.runOn(1, opts, strings.Join(lines, "\n")), byFirstRow(oracle(lines, []string{"count"}, -1), lines))
	})
}

// windowModel returns what follows line i, given the lines of its group.
func windowModel(opts *settings, aggregates []string, cells []string, i int) (results string) {
	for _, name := range aggregates {
		seen := cells
		if opts.Mode == agg.Running {
			seen = cells[:i+1]
		}
		switch {
		case name == "next" && i+1 < len(cells):
			results += "\t" + aggregate("first", cells[i+1:i+2], -1)
		case name == "next":
			results += "\t"
		case opts.Window > 0 && name != "previous" && name != "rank":
			results += "\t" + aggregate(name, seen[max(len(seen)-opts.Window, 0):], -1)
		default:
			results += "\t" + aggregate(name, seen, -1)
		}
	}
	return results
}

func TestWindowsAgreeWithAModel(t *testing.T) {
	ofRows := strings.Fields("previous next rank")
	running := append(strings.Fields("count present sum min max mean var stdev distinct least greatest first last"), ofRows...)
	eachTrial(t, 150, func(t trial) {
		kind := t.IntN(3)
		aggregates := t.some([][]string{all, running, slices.Concat(all, ofRows)}[kind])
		lines, opts := t.lines(), options(t.T, aggregates...)
		lines = lines[:min(len(lines), 70)] // the model takes the square of a group's size
		opts.Mode, opts.Total, opts.Window = agg.EachRow+agg.Mode(min(kind, 1)), t.IntN(5) == 0, kind/2*(1+t.IntN(9))
		if t.IntN(2) == 0 {
			opts.Order = plan.ByFirstRow
		} else {
			slices.SortStableFunc(lines, func(a, b string) int { return strings.Compare(keyOf(a), keyOf(b)) })
		}
		if t.IntN(2) == 0 { // which takes the general way of printing
			opts.Select = []row.Item{{Kind: row.All}}
		}
		groups, done := map[string][]string{}, map[string]int{}
		groupOf := func(line string) string { return keyOf(line)[:len(keyOf(line))*bit(!opts.Total)] }
		for _, line := range lines {
			groups[groupOf(line)] = append(groups[groupOf(line)], line[len(keyOf(line))+1:])
		}
		var want strings.Builder
		for _, line := range lines {
			want.WriteString(line + windowModel(&opts, aggregates, groups[groupOf(line)], done[groupOf(line)]) + "\n")
			done[groupOf(line)]++
		}
		t.compare(aggregates, t.run(opts, lines), want.String())
	})
}

// The group's different values outgrow memory, so that its later rows wait, and each must still see the next.
func TestNextGoesWithADistinctThatSpills(t *testing.T) {
	eachTrial(t, 2, func(t trial) {
		var lines []string
		var want strings.Builder
		const rows = 9000
		for i := range 2 * rows {
			next := strconv.Itoa(i + 1)[:len(strconv.Itoa(i+1))*bit(i%rows < rows-1)]
			lines = append(lines, fmt.Sprintf("%d\t%d", i/rows, i))
			fmt.Fprintf(&want, "%s\t%d\t%s\n", lines[i], i%rows+1, next)
		}
		opts := options(t.T, "distinct", "next")
		opts.Mode, opts.Memory = agg.Running, 16<<10
		t.compare(nil, t.run(opts, lines), want.String())
	})
}

func TestCorrelationAgreesWithBigRat(t *testing.T) {
	eachTrial(t, 60, func(t trial) {
		kinds, groups := 1+t.IntN(9), map[string][][2]string{}
		lines := make([]string, t.IntN(80))
		for i := range lines {
			k, pair := strconv.Itoa(t.IntN(4)), [2]string{t.value(kinds), t.value(kinds)}
			lines[i], groups[k] = k+"\t"+pair[0]+"\t"+pair[1], append(groups[k], pair)
		}
		opts, places := options(t.T, "corr:2:3", "count:2"), t.IntN(8)-1
		if opts.Unsorted = t.IntN(2) == 0; places >= 0 {
			opts.Round = &places
		}
		var want strings.Builder
		for _, k := range slices.Sorted(maps.Keys(groups)) {
			present := len(slices.DeleteFunc(slices.Clone(groups[k]), func(p [2]string) bool { return isMissing(p[0]) }))
			fmt.Fprintf(&want, "%s\t%s\t%d\n", k, correlation(groups[k], places), present)
		}
		kept := t.IntN(len(lines) + 1)
		opts.Combiner = true
		lines = append(lines[:kept], strings.FieldsFunc(t.run(opts, lines[kept:]), func(r rune) bool { return r == '\n' })...)
		opts.Combiner = false
		t.compare(nil, t.run(opts, lines), want.String())
	})
}

func TestListsOfColumnsAndTruthsAgreeWithAModel(t *testing.T) {
	truths := map[string]string{"true": "1", "TRUE": "1", "false": "0", "False": "0"}
	eachTrial(t, 60, func(t trial) {
		lines, groups := make([]string, t.IntN(200)), map[string][3][]string{}
		for i := range lines {
			k := strconv.Itoa(t.IntN(5))
			group := groups[k]
			lines[i] = k
			for column := range group {
				cell := []string{t.value(4), "true", "TRUE", "false", "False"}[t.IntN(5)]
				lines[i], group[column] = lines[i]+"\t"+cell, append(group[column], cmp.Or(truths[cell], cell))
			}
			groups[k] = group
		}
		name, list := []string{"sum", "mean"}[t.IntN(2)], t.IntN(3)
		opts := options(t.T, name)
		opts.Aggregates[0].Field, opts.Unsorted = []string{"2-4", "4,2", "3-4,2"}[list], t.IntN(2) == 0
		var want strings.Builder
		for _, k := range slices.Sorted(maps.Keys(groups)) {
			want.WriteString(k)
			for _, column := range [][]int{{0, 1, 2}, {2, 0}, {1, 2, 0}}[list] {
				want.WriteString("\t" + aggregate(name, groups[k][column], -1))
			}
			want.WriteString("\n")
		}
		t.compare(nil, t.run(opts, lines), want.String())
	})
}

func TestPivotAgreesWithAModel(t *testing.T) {
	eachTrial(t, 50, func(t trial) {
		lines, aggregates := t.lines(), t.some(all)
		opts := options(t.T, aggregates...)
		opts.Order, opts.Pivot, opts.Rows.PrintHeader = plan.ByFirstRow, "2", new(false)
		var keys, values []string
		cells, spread := map[[2]string][]string{}, 1+t.IntN(12)
		for i, line := range lines {
			k, value, cell := keyOf(line), strings.TrimPrefix(strconv.Itoa(t.IntN(spread)), "0"), line[len(keyOf(line))+1:]
			if !slices.Contains(keys, k) {
				keys = append(keys, k)
			}
			lines[i], values, cells[[2]string{k, value}] = k+"\t"+value+"\t"+cell, append(values, value), append(cells[[2]string{k, value}], cell)
		}
		if opts.Unsorted = !opts.NeedsOrder() && t.IntN(2) == 0; opts.Unsorted {
			slices.Sort(keys)
		}
		values = slices.Compact(slices.Sorted(slices.Values(values)))
		var want strings.Builder
		for _, k := range keys {
			want.WriteString(k)
			for _, value := range values {
				for _, name := range aggregates {
					if want.WriteString("\t"); cells[[2]string{k, value}] != nil {
						want.WriteString(aggregate(name, cells[[2]string{k, value}], -1))
					}
				}
			}
			want.WriteString("\n")
		}
		t.compare(aggregates, t.run(opts, lines), want.String())
	})
}

// runPiece runs a plan of a Scan, an Aggregate or Describe, and a Write.
func (t trial) runPiece(nodes plan.Plan, text string) string {
	t.Helper()
	var out strings.Builder
	env := piece.Env{Workers: 1 + t.IntN(3), Memory: 1 << (12 + t.IntN(18)), Stdin: strings.NewReader(text), Stdout: &out}
	scan, write := nodes.Ends()
	env.Spill.Dir, scan.Rows.Input.BlockSize = t.TempDir(), 256<<t.IntN(9)
	p := &piece.Piece{Env: env, Scan: scan, Write: write, Opened: new(piece.Opened)}
	var err error
	if node, ok := nodes[1].(*plan.Describe); ok {
		err = Describe(p, node)
	} else {
		err = Aggregate(p, nodes[1].(*plan.Aggregate))
	}
	if err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestDescribeAgreesWithAModel(t *testing.T) {
	kinds := []struct {
		name string
		draw func(t trial) string
	}{
		{"integer", func(t trial) string { return t.digits(1 + t.IntN(18)) }},
		{"decimal", func(t trial) string { return "-" + t.digits(1+t.IntN(9)) + "." + t.digits(1+t.IntN(12)) }},
		{"date", func(t trial) string { return fmt.Sprintf("20%s-0%d-1%d", t.digits(2), 1+t.IntN(9), t.IntN(10)) }},
		{"text", func(t trial) string { return "0" + t.digits(2) }},
		{"empty", func(trial) string { return missing }},
	}
	eachTrial(t, 30, func(t trial) {
		rows, want := make([]string, 2+t.IntN(300)), new(strings.Builder)
		want.WriteString("column\ttype\tpresent\tmissing\tdistinct\tmin\tmax\tmean\n")
		for column := range 1 + t.IntN(7) {
			kind, cells := kinds[t.IntN(len(kinds))], []string(nil)
			for i := range rows[1:] {
				cells = append(cells, []string{kind.draw(t), missing, ""}[min(i, t.IntN(3))])
				rows[i+1] += "\t" + cells[i]
			}
			rows[0] += fmt.Sprint("\tc", column)
			present, _ := strconv.Atoi(aggregate("present", cells, -1))
			fmt.Fprintf(want, "c%d\t%s\t%d\t%d\t%s", column, kind.name, present, len(cells)-present, aggregate("distinct", cells, -1))
			if kind.name == "integer" || kind.name == "decimal" {
				fmt.Fprintf(want, "\t%s\t%s\t%s\n", aggregate("min", cells, -1), aggregate("max", cells, -1), aggregate("mean", cells, -1))
			} else {
				fmt.Fprintf(want, "\t%s\t%s\t\n", aggregate("least", cells, -1), aggregate("greatest", cells, -1))
			}
		}
		scan := &plan.Scan{Rows: options(t.T, "count").Rows}
		scan.Rows.Input.Header = true
		text := strings.ReplaceAll(strings.Join(rows, "\n"), "\n\t", "\n")[1:] + "\n"
		t.compare(nil, t.runPiece(plan.Plan{scan, new(plan.Describe), new(plan.Write)}, text), want.String())
	})
}

func TestTwoHalvesGiveWhatTheWholeDoes(t *testing.T) {
	eachTrial(t, 80, func(t trial) {
		format := []row.Format{row.TSV, {Syntax: row.CSV, Sep: ";"}, {Syntax: row.JSON}}[t.IntN(3)]
		scan := &plan.Scan{Rows: row.Options{Format: format, Names: []string{"x", "k", "y", "n"}, Missing: []string{missing}, AsIs: true}}
		lines, shape := make([]string, t.IntN(200)), strings.Join([]string{"%s", "%s", "%s", "%d\n"}, format.Sep)
		if format.Syntax == row.JSON {
			scan.Rows.Names, shape = nil, `{"x":"%s","k":"%s","y":"%s","n":%d}`+"\n"
		}
		for i := range lines {
			lines[i] = fmt.Sprintf(shape, t.value(9), "a,b"[:t.IntN(4)], t.value(4), t.IntN(12))
		}
		var words []string
		for _, name := range t.some(strings.Fields("count sum min mean stdev median distinct least mode corr:y")) {
			words = append(words, strings.TrimPrefix(name+[]string{":x", ":y", ":n"}[t.IntN(3)], "count:n"))
		}
		whole := &plan.Aggregate{Grouping: options(t.T, slices.DeleteFunc(append(words, "count"), func(w string) bool { return w == "" })...).Grouping}
		whole.Key, _ = key.FromList("--by", []string{"k", "n:nr,k", "k,n"}[t.IntN(3)], &row.Options{Names: []string{"k"}})
		whole.Order, whole.Total = plan.ByKey+plan.GroupOrder(t.IntN(2)), t.IntN(5) == 0
		nodes := plan.Plan{scan, whole, &plan.Write{To: []row.Style{row.AsInput, row.ToJSON, row.ToCSV}[t.IntN(3)]}}
		in, _ := scan.Bind(plan.Schema{})
		first, second, ok := plan.Halves(nodes, in)
		if !ok {
			t.Fatal("the piece was not cut")
		}
		var partials strings.Builder
		for share := range slices.Chunk(lines, 1+t.IntN(150)) {
			partials.WriteString(t.runPiece(first, strings.Join(share, "")))
		}
		t.compare(words, t.runPiece(second, partials.String()), t.runPiece(nodes, strings.Join(lines, "")))
	})
}

// Some of the keys fit in memory, and the rows of the others are sorted.
func TestWindowsOfManyKeysKeepTheOrderOfRows(t *testing.T) {
	eachTrial(t, 4, func(t trial) {
		lines, sums, totals := make([]string, 20_000), map[string]int{}, map[string]int{}
		for i := range lines {
			lines[i] = fmt.Sprintf("%d\t%d", t.IntN(1+i), i)
			totals[keyOf(lines[i])] += i
		}
		var want [2]strings.Builder
		for i, line := range lines {
			sums[keyOf(line)] += i
			fmt.Fprintf(&want[0], "%s\t%d\n", line, totals[keyOf(line)])
			fmt.Fprintf(&want[1], "%s\t%d\n", line, sums[keyOf(line)])
		}
		opts := options(t.T, "sum")
		for mode := range want {
			opts.Order, opts.Mode, opts.Memory = plan.ByFirstRow, agg.EachRow+agg.Mode(mode), 4<<20
			t.compare(nil, t.run(opts, lines), want[mode].String())
		}
	})
}

// The values that groups keep, the rows that wait and the keys each outgrow memory in some of the trials.
func TestNeighboursOfScatteredRowsAgreeWithAModel(t *testing.T) {
	eachTrial(t, 12, func(t trial) {
		keys, long := []int{3, 300, 9000}[t.IntN(3)], strings.Repeat("x", []int{1, 900}[t.IntN(2)])
		lines, before, want := make([]string, 6000), map[string]int{}, make([][3]string, 6000)
		numbers, values := make([]int, len(lines)), make([]string, len(lines))
		for i := range lines {
			values[i] = []string{"", "a", "7", long}[t.IntN(4)]
			lines[i] = fmt.Sprintf("%d\t%s", t.IntN(keys), values[i])
			numbers[i], want[i][2] = 1, "1"
			if j, ok := before[keyOf(lines[i])]; ok {
				numbers[i], want[i][0], want[j][1], want[i][2] = numbers[j]+1, values[j], values[i], want[j][2]
				if values[i] != values[j] {
					want[i][2] = strconv.Itoa(numbers[i])
				}
			}
			before[keyOf(lines[i])] = i
		}
		var text strings.Builder
		for i, line := range lines {
			fmt.Fprintf(&text, "%s\t%s\t%d\n", line, strings.Join(want[i][:], "\t"), numbers[i])
		}
		opts := options(t.T, "previous", "next", "rank", "count")
		opts.Order, opts.Mode, opts.Memory = plan.ByFirstRow, agg.Running, 2<<20<<t.IntN(5)
		t.compare(nil, t.run(opts, lines), text.String())
	})
}
