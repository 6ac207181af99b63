package plan

import (
	"cmp"
	"fmt"
	"math"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/millrace/millrace/internal/agg"
	"github.com/millrace/millrace/internal/disk"
	"github.com/millrace/millrace/internal/job/program"
	"github.com/millrace/millrace/internal/job/workdir"
)

// planTasks settles what all tasks share: limits, variables and shipped files.
func (b *builder) planTasks() {
	b.MapAttempts = max(1, b.integer("mapreduce.map.maxattempts", 1))
	b.ReduceAttempts = max(1, b.integer("mapreduce.reduce.maxattempts", 1))
	b.MaxCounters = int(b.number("mapreduce.job.counters.max", 120, 0, math.MaxInt32))
	b.EnvLimit = b.integer("stream.jobconf.truncate.limit", -1)

	for _, setting := range append([]string{b.Properties.Get("stream.addenvironment")}, b.line.Values("-cmdenv")...) {
		for piece := range strings.SplitSeq(setting, " ") {
			if strings.Contains(piece, "=") {
				b.CmdEnv = append(b.CmdEnv, piece)
			} else if piece != "" {
				b.warnf("-cmdenv %q loses %q, as in Hadoop: it is cut at spaces, and each piece must be NAME=VALUE; -D keeps spaces", setting, piece)
			}
		}
	}

	for _, path := range b.line.Values("-file") {
		b.ship("-file", b.localPath(path), "", false)
	}
	b.shipLists("-files", false, b.line.Value("-files"), b.Properties.Get("mapreduce.job.cache.files"), b.Properties.Get("tmpfiles"))
	b.shipLists("-archives", true, b.line.Value("-archives"), b.Properties.Get("mapreduce.job.cache.archives"), b.Properties.Get("tmparchives"))
	b.shipLists("-cacheFile", false, b.line.Values("-cacheFile")...)
	b.shipLists("-cacheArchive", true, b.line.Values("-cacheArchive")...)
}

// shipLists ships each entry, URI[#NAME], of comma-separated lists.
func (b *builder) shipLists(option string, unpack bool, lists ...string) {
	for entry := range strings.FieldsFuncSeq(strings.Join(lists, ","), func(r rune) bool { return r == ',' }) {
		uri, name, _ := strings.Cut(entry, "#")
		if unescaped, err := url.PathUnescape(uri); err == nil {
			uri = unescaped
		}
		b.ship(option, b.localPath(uri), name, unpack)
	}
}

func (b *builder) ship(option, path, name string, unpack bool) {
	absolute, err := filepath.Abs(path)
	if err == nil {
		_, err = os.Stat(path)
	}
	shipment := workdir.Shipment{Path: absolute, Name: cmp.Or(name, filepath.Base(absolute)), Unpack: unpack}
	switch {
	case err != nil:
		b.fail(fmt.Errorf("%s %s: %w", option, path, disk.Cause(err)))
	case strings.Contains(shipment.Name, "/") || shipment.Name == "." || shipment.Name == "..":
		b.fail(fmt.Errorf("%s %s: %q is not a plain file name", option, path, shipment.Name))
	case unpack && !workdir.IsArchive(path):
		b.warnf("%s %s is shipped as it is: only .zip, .jar, .tar, .tar.gz and .tgz are unpacked", option, path)
		b.ship(option, path, name, false)
	case slices.Contains(b.Shipments, shipment):
	case b.isShipped(shipment.Name):
		b.warnf("%s %s has no effect: another file is shipped as %s; rename one with #NAME", option, path, shipment.Name)
	default:
		b.Shipments = append(b.Shipments, shipment)
	}
}

// isShipped reports whether a task finds path, which is relative, among the shipped files.
func (b *builder) isShipped(path string) bool {
	top, _, _ := strings.Cut(filepath.Clean(path), "/")
	return slices.ContainsFunc(b.Shipments, func(s workdir.Shipment) bool { return s.Name == top })
}

// locate gives a program that -file ships its name in the task's folder, and
// warns of the files in a command that a cluster would lack.
func (b *builder) locate(role string, words []string) {
	if slices.ContainsFunc(b.line.Values("-file"), func(path string) bool { return filepath.Clean(path) == filepath.Clean(words[0]) }) {
		words[0] = filepath.Base(words[0])
	}
	for i, word := range withoutToolWords(words) {
		if i > 1 && words[i-1] == "-c" && program.IsShell(words[0]) {
			pieces := strings.FieldsFunc(word, func(r rune) bool { return strings.ContainsRune(" \t\n|&;<>()='\"", r) })
			for _, piece := range withoutToolWords(pieces) {
				b.warnIfLacking(role, piece)
			}
			continue
		}
		if _, value, ok := strings.Cut(word, "="); ok {
			b.warnIfLacking(role, value)
		}
		b.warnIfLacking(role, word)
	}
}

// withoutToolWords blanks the kind after mapper and the aggregates after reducer, which name no file.
func withoutToolWords(words []string) []string {
	kept, tool := slices.Clone(words), ""
	for i, word := range words {
		_, notAggregate := agg.Parse(word)
		if tool == "reducer" && notAggregate == nil || tool == "mapper" && slices.Contains(mapperKinds, word) {
			kept[i] = ""
		} else {
			tool = filepath.Base(word)
		}
	}
	return kept
}

var mapperKinds = []string{"words", "letters", "fields", "regex"}

// warnIfLacking warns if word names a file of the user's that is not shipped.
func (b *builder) warnIfLacking(role, word string) {
	info, err := os.Stat(word)
	switch {
	case err != nil, strings.Trim(word, "./") == "":
		return
	case info.IsDir() && !strings.Contains(word, "/"): // more likely a word that happens to name a folder
		return
	case filepath.IsAbs(word) && !isUsersOwn(word), !filepath.IsAbs(word) && b.isShipped(word):
		return
	}
	cure := "add -files " + word
	if name := filepath.Base(word); name != filepath.Clean(word) {
		cure += " and call it " + name
	}
	b.warnf("the %s names %s, which a cluster would lack; %s", role, word, cure)
}

// isUsersOwn reports whether an absolute path is under the launch folder or the home folder.
func isUsersOwn(path string) bool {
	launch, _ := os.Getwd()
	home, _ := os.UserHomeDir()
	return slices.ContainsFunc([]string{launch, home}, func(dir string) bool { return dir != "" && strings.HasPrefix(path, dir+"/") })
}
