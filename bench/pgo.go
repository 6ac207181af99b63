package main

import (
	"fmt"
	"log"
	"path/filepath"
	"strings"
)

// refreshProfiles runs the works with commands that were built with the tag "profile", and merges each
// command's CPU profiles into the default.pgo that guides its compiler.
func (b *bench) refreshProfiles(chosen []work) error {
	mains, err := filepath.Glob(filepath.Join(b.root, "cmd", "*"))
	if err != nil {
		return err
	}
	// A function stands in for each command, so that every process of a pipeline writes a file of its own.
	var standIns strings.Builder
	for _, dir := range mains {
		fmt.Fprintf(&standIns, `%[1]s() { MILLRACE_CPUPROFILE=$(mktemp "$PWD/%[1]s.prof.XXXXXX") command %[1]s "$@"; }; `, filepath.Base(dir))
	}
	for _, w := range chosen {
		if err := b.prepare(w); err != nil {
			return err
		}
		log.Printf("profiling %s", w.name)
		if _, err := b.time(w, standIns.String()+w.millrace.command); err != nil {
			return err
		}
	}
	for _, dir := range mains {
		const merge = `set -- "$TMPDIR/${PWD##*/}".prof.*; [ ! -e "$1" ] || go tool pprof -proto -output default.pgo "$@"`
		if _, err := b.shell(dir, merge, nil); err != nil {
			return err
		}
	}
	return nil
}
