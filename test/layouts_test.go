package test

import (
	"archive/zip"
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/millrace/millrace/internal/tooltest"
)

// A sale is a row of the table that is saved in every layout.
type sale struct {
	City string `json:"city"`
	Note string `json:"note"`
	N    int    `json:"n"`
}

func delimited(sales []sale, sep rune, names ...string) []byte {
	var text bytes.Buffer
	w := csv.NewWriter(&text)
	w.Comma, w.UseCRLF = sep, sep == ';'
	_ = w.Write(names) // a buffer takes all
	for _, s := range sales {
		cells, row := map[string]string{"city": s.City, "note": s.Note, "n": strconv.Itoa(s.N)}, []string{}
		for _, name := range names {
			row = append(row, cells[name])
		}
		_ = w.Write(row)
	}
	w.Flush()
	return text.Bytes()
}

func asJSON(value any, indent string) []byte {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetIndent("", indent)
	_ = encoder.Encode(value) // a sale has nothing that could fail
	return text.Bytes()
}

func objects(sales []sale, indent string) (text []byte) {
	for _, s := range sales {
		text = append(text, asJSON(s, indent)...)
	}
	return text
}

// layouts returns the files of each way to save some sales, which must be in the order of their cities. The first part of
// their names is the operand.
func layouts(sales []sale) map[string][]byte {
	names, half := []string{"city", "note", "n"}, len(sales)/2
	files := map[string][]byte{
		"comma": delimited(sales, ',', names...), "semicolon": delimited(sales, ';', names...), "bar": delimited(sales, '|', names...),
		"sep":   append([]byte("\ufeffsep=;\r\n"), delimited(sales, ';', names...)...),
		"tsv":   []byte("city\tnote\tn\n"),
		"lines": objects(sales, ""), "indented": objects(sales, "  "), "array": asJSON(sales, ""), "indented-array": asJSON(sales, "\t"),
		"records": asJSON(map[string]any{"a": []int{1}, "data": map[string]any{"rows": sales}, "z": "]"}, ""),
		"parts/1": delimited(sales[:half], ',', names...), "parts/2": delimited(sales[half:], ',', "n", "city", "note"),
	}
	var packed, zipped bytes.Buffer
	gz, archive := gzip.NewWriter(&packed), zip.NewWriter(&zipped)
	_, _ = gz.Write(files["array"])
	for _, name := range []string{"parts/1", "parts/2"} {
		member, _ := archive.Create(filepath.Base(name))
		_, _ = member.Write(files[name])
	}
	_, _ = gz.Close(), archive.Close()
	files["packed"], files["all.zip"] = packed.Bytes(), zipped.Bytes()
	for _, s := range sales {
		files["tsv"] = fmt.Appendf(files["tsv"], "%s\t%s\t%d\n", s.City, s.Note, s.N)
	}
	for first, last := 0, 1; first < len(sales); last++ {
		if last == len(sales) || sales[last].City != sales[first].City || last-first > len(sales)/30 {
			files[fmt.Sprintf("hive/city=%s/%05d", url.PathEscape(sales[first].City), first)] = delimited(sales[first:last], ',', "note", "n")
			first = last
		}
	}
	return files
}

var operands = []string{
	"comma", "semicolon", "bar", "sep", "tsv", "lines", "indented", "array", "indented-array", "records", "parts", "packed", "all.zip", "hive", "x.parquet",
}

// save writes the files of one layout.
func save(t tester, bin, dir string, files map[string][]byte, operand string) {
	for name, content := range files {
		if path := filepath.Join(dir, name); name == "comma" || strings.Split(name, "/")[0] == operand {
			if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, content, 0o600)); err != nil {
				t.Fatal(err)
			}
		}
	}
	if operand == "x.parquet" {
		mustRun(t, bin, dir, "mapper -H -o x.parquet comma", nil)
	}
}

func mustRun(t tester, bin, dir, command string, stdin []byte) (out []byte, stderr string) {
	out, stderr, err := runTool(t, bin, dir, strings.Fields(command), stdin)
	if err != nil {
		t.Fatalf("%s: %v\n%s", command, err, stderr)
	}
	return out, stderr
}

// A question names all the columns that it prints. The answer is worked out apart from the tools.
type question struct {
	command string
	answer  func([]sale) []sale
}

// ask checks the answer for a layout of some sales, and returns the tool's stderr.
func (q question) ask(t tester, bin, dir, operand, options string, sales []sale) string {
	command := q.command + " " + options
	if !strings.Contains(command, "IN") {
		command += " IN"
	}
	if operand == "records" {
		command += " --records data.rows"
	}
	printed, stderr := mustRun(t, bin, dir, strings.ReplaceAll(command, "IN", operand), nil)
	got, _ := mustRun(t, bin, dir, "mapper --select city,note,n --to csv", printed)
	if want := delimited(q.answer(sales), ',', "city", "note", "n"); !bytes.Equal(got, want) && (len(printed) > 0 || bytes.Count(want, []byte("\n")) > 1) {
		t.Fatalf("%s of %s printed\n%.2000s\nwant\n%.2000s", command, operand, printed, want)
	}
	return stderr
}

var questions = []question{
	{"mapper --where n>0 --select city,note,n", func(sales []sale) []sale { return slices.DeleteFunc(sales, func(s sale) bool { return s.N <= 0 }) }},
	{"shuffle --by n:n --select city,note,n", func(sales []sale) []sale {
		return slices.SortedStableFunc(slices.Values(sales), func(a, b sale) int { return a.N - b.N })
	}},
	{"reducer --by city note=last:note n=sum:n", func(sales []sale) (sums []sale) {
		for _, s := range sales {
			if last := len(sums) - 1; last >= 0 && sums[last].City == s.City {
				sums[last].Note, sums[last].N = s.Note, sums[last].N+s.N
			} else {
				sums = append(sums, s)
			}
		}
		return sums
	}},
	{"partition --by city --match Lima --only 0", func(sales []sale) []sale {
		return slices.DeleteFunc(sales, func(s sale) bool { return s.City != "Lima" })
	}},
	{"joiner semi --by city,n IN IN", func(sales []sale) []sale { return sales }},
}

func TestEveryLayoutGivesTheSameAnswer(t *testing.T) {
	t.Parallel()
	bin, newDir := tooltest.Bin(t), t.TempDir
	oneSale := rapid.Custom(func(t *rapid.T) sale {
		return sale{
			City: rapid.SampledFrom([]string{"Lima", "Oslo, N", "S/N", "Zug"}).Draw(t, "city"),
			Note: "x" + rapid.StringMatching(`[a-c,;|"\\ {}\[\]é北]{0,6}`).Draw(t, "note"), N: rapid.IntRange(-5, 1000).Draw(t, "n"),
		}
	})
	rapid.Check(t, func(t *rapid.T) {
		sales := rapid.SliceOfN(oneSale, 1, 30).Draw(t, "sales")
		slices.SortStableFunc(sales, func(a, b sale) int { return cmp.Compare(a.City, b.City) })
		operand, dir := rapid.SampledFrom(operands).Draw(t, "layout"), newDir()
		save(t, bin, dir, layouts(sales), operand)
		rapid.SampledFrom(questions).Draw(t, "question").ask(t, bin, dir, operand, "-S "+rapid.SampledFrom([]string{"1b", "64K", "1G"}).Draw(t, "memory"), sales)
	})
}

// Thirty rows never fill the least memory that a tool takes. These do, so every layout also meets the paths that spill.
func TestEveryLayoutGivesTheSameAnswerFromDisk(t *testing.T) {
	t.Parallel()
	chance := rand.New(rand.NewPCG(1, 2))
	sales := make([]sale, 12_000)
	for i := range sales {
		sales[i] = sale{City: []string{"Lima", "Oslo, N", "S/N"}[i*3/len(sales)], Note: fmt.Sprintf(`x%d, "é" %060d`, chance.IntN(1e6), i), N: chance.IntN(1e5)}
	}
	bin, dir, files := tooltest.Bin(t), t.TempDir(), layouts(sales)
	asked := []question{
		questions[1],
		{"reducer --by note city=last:city n=sum:n", slices.Clone[[]sale]},
		{"joiner semi --by note IN IN", slices.Clone[[]sale]},
		{"mapper --unique=note --select city,note,n", slices.Clone[[]sale]},
	}
	for i, operand := range operands {
		save(t, bin, dir, files, operand)
		for _, q := range []question{asked[i%len(asked)], asked[(i+1+i/len(asked)%3)%len(asked)]} {
			if stats := q.ask(t, bin, dir, operand, "-S 1b --stats", sales); !regexp.MustCompile(`spill\D*[1-9]`).MatchString(stats) {
				t.Errorf("%s of %s did not spill:\n%s", q.command, operand, stats)
			}
		}
	}
}
