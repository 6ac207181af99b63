package hadoop

import (
	"cmp"
	"debug/buildinfo"
	"debug/elf"
	"fmt"
	"os/exec"
	"path"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/millrace/millrace/internal/io/disk"
	"github.com/millrace/millrace/internal/job"
	"github.com/millrace/millrace/internal/job/streaming/cmdline"
	"github.com/millrace/millrace/internal/lazyregexp"
	"github.com/millrace/millrace/internal/problem"
	"github.com/millrace/millrace/internal/sys/child"
)

var (
	shellText = lazyregexp.New("[^\\s|&;()`'\"]+")
	// unshippable matches what means something else in a list of URIs. Percent signs are no way out, because
	// Hadoop decodes an entry and then parses it again.
	unshippable = lazyregexp.New("[\\pZ\\pC,:#%?*\"<>[\\]\\\\^`{|}]")
)

// toolsIn returns the tool that a command starts with, and those that its arguments name, as a pipeline given
// to a shell does. Shipping one for an argument that only looks like it costs a copy and changes nothing.
func toolsIn(command string) (first, nested []string) {
	for i, word := range cmdline.SplitCommand(command) {
		if i == 0 && slices.Contains(job.ToolNames, word) {
			first = []string{word}
			continue
		}
		for _, name := range shellText().FindAllString(word, -1) {
			if slices.Contains(job.ToolNames, name) {
				nested = append(nested, name)
			}
		}
	}
	return first, nested
}

// shipNamed ships the tools that the user's commands name. A program of the user's own with such a name is what
// a local job would run, so Millrace's must not stand in for it.
func (j *submission) shipNamed(names []string) error {
	for _, name := range job.ToolNames {
		if !slices.Contains(names, name) || j.ships(name) {
			continue
		}
		if own := usersOwn(name); own != "" {
			j.meter.Warn(fmt.Sprintf("%s is not Millrace's %s, and is not shipped; -files %[1]s ships it", own, name))
		} else if err := j.shipTool(name); err != nil {
			return err
		}
	}
	return nil
}

// shipTool ships a tool from beside streamjob, unless the user ships a file of that name.
func (j *submission) shipTool(name string) error {
	if j.ships(name) {
		return nil
	}
	tool := filepath.Join(child.OwnFolder(), name)
	if err := checkRunsOnLinux(tool); err != nil {
		return err
	}
	return j.ship(tool, name)
}

// usersOwn returns the program called name that a local job would run, unless that is a Millrace tool.
func usersOwn(name string) string {
	program, err := exec.LookPath("./" + name)
	if err != nil {
		if program, err = exec.LookPath(name); err != nil {
			return ""
		}
	}
	if IsTool(program) {
		return ""
	}
	return program
}

// IsTool reports whether a program is Millrace's command of that name.
func IsTool(program string) bool {
	ours, _ := debug.ReadBuildInfo()
	theirs, err := buildinfo.ReadFile(program)
	return err == nil && ours != nil && theirs.Path == ours.Main.Path+"/cmd/"+filepath.Base(program)
}

func checkRunsOnLinux(tool string) error {
	file, err := disk.Open(tool)
	if err != nil {
		return problem.Hint(fmt.Errorf("cannot ship %s: %w", tool, disk.Cause(err)), "keep the Millrace tools in one folder, or ship this one with -files")
	}
	defer file.Close()
	if binary, err := elf.NewFile(file); err == nil && (binary.OSABI == elf.ELFOSABI_NONE || binary.OSABI == elf.ELFOSABI_LINUX) {
		return nil
	}
	return problem.Hint(fmt.Errorf("%s is not a Linux program, so a cluster cannot run it", tool),
		"unpack Millrace's Linux archive, or build it with GOOS=linux GOARCH=amd64 make build; then add -files DIR/%s", filepath.Base(tool))
}

// ship puts a local file into each task's folder, under name.
func (j *submission) ship(file, name string) error {
	file, err := filepath.Abs(file)
	if err != nil {
		return err
	}
	if char := unshippable.FindString(file); char != "" {
		err := fmt.Errorf("cannot ship %s: Hadoop's -files takes no path with %s in it", file, problem.Quote(char))
		return problem.Hint(err, "copy it to a plainer path")
	}
	uri := "file://" + file
	if name != filepath.Base(file) {
		uri += "#" + name
	}
	j.Generic = withValue(j.Generic, "-files", strings.TrimPrefix(j.Value("-files")+","+uri, ","))
	return nil
}

// ships reports whether the job puts a file called name into each task's folder.
func (j *submission) ships(name string) bool {
	entries := slices.Concat(strings.Split(j.Value("-files"), ","), j.Values("-file"), j.Values("-cacheFile"))
	return slices.ContainsFunc(entries, func(entry string) bool {
		file, alias, _ := strings.Cut(entry, "#")
		return cmp.Or(alias, path.Base(file)) == name
	})
}

// uploads reports whether -files has a file with a base name.
func (j *submission) uploads(base string) bool {
	return slices.ContainsFunc(strings.Split(j.Value("-files"), ","), func(entry string) bool {
		file, _, _ := strings.Cut(entry, "#")
		return path.Base(file) == base
	})
}
