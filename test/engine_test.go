package test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/millrace/millrace/internal/tooltest"
)

// withStandIn runs a script in which mapred and hadoop are testdata/hadoop.sh, and the file "in" holds some pay.
func withStandIn(t *testing.T, script string, env ...string) string {
	t.Helper()
	const prelude = `set -e
		ln -s "$STAND_IN" "$FAKES/hadoop"; ln -s "$STAND_IN" "$FAKES/mapred"; cp "$(command -v streamjob)" "$FAKES/lone-streamjob"
		export PATH=$FAKES:$PATH LC_ALL=C
		printf '%s\t%s\n' student 15 "it's" 2 '"$HOME" \n 100%' 3 é 4 teacher 200 student 2000 zebra 5 artist 55 é 1 >in
	`
	standIn := filepath.Join(tooltest.Root(t), "test", "testdata", "hadoop.sh")
	got := tooltest.Bash(t, t.TempDir(), prelude+script, append(env, "STAND_IN="+standIn, "FAKES="+t.TempDir())...)
	if got.Status != 0 {
		t.Fatalf("status %d, stdout:\n%s\nstderr:\n%s", got.Status, got.Stdout, got.Stderr)
	}
	return got.Stdout
}

// TestEnginesAgree runs each job here, through the launcher, and as the command that --dry-run prints.
func TestEnginesAgree(t *testing.T) {
	t.Parallel()
	for name, job := range map[string]string{
		"tools":          `-mapper 'mapper words' -combiner reducer -reducer reducer -numReduceTasks 2`,
		"pipeline":       `-mapper 'sh -c "mapper words | shuffle | reducer"' -reducer NONE`,
		"awkward words":  `-mapper 'append " $HOME; * ${a} \ "' -reducer "append \" it's\""`,
		"range":          `-mapper 'mapper letters' -reducer reducer --partition '--range i,q'`,
		"combined mean":  `-mapper cat -combiner 'reducer --combiner mean' -reducer 'reducer mean' --partition '--match student,teacher -n 5'`,
		"awkward rule":   `-mapper 'append x' -reducer 'append y' --partition "--match 'it'\''s,\"\$HOME\" \n 100%,é'"`,
		"table":          `-mapper cat -reducer reducer --partition '--table table --default 1'`,
		"rule on values": `-mapper cat -combiner reducer -reducer cat --partition '-n 2 --expr "int(value) > 3 ? 1 : 0"'`,
		"no reducer":     `-mapper cat --partition '--range 10,100 -k2,2n'`,
		"one reducer":    `-mapper cat -reducer reducer -numReduceTasks 1 --partition '--range i,q'`,
		"early exit":     `-mapper 'seq 3000' -combiner 'head -n 2' -reducer 'head -n 1' --partition '-n 3 --hash string'`,
		"no value":       `-mapper 'cut -f1' -reducer cat --partition '--match student,é -k1,2'`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			withStandIn(t, `
				printf 'é\t2\nzebra\t0\n' >table
				printf '#!/bin/sh\nwhile read -r line; do printf "%s\\n" "$line$1"; done\n' >append
				job() { streamjob -D mapreduce.job.maps=2 -files append -input in `+job+` "$@"; }
				job -output here
				job -output submitted --engine hadoop
				job -output 'pasted $out' --engine hadoop --dry-run | sh
				grep -q . here/part-*; diff -r here submitted; diff -r here 'pasted $out'`)
		})
	}
}

func TestEngineForce(t *testing.T) {
	t.Parallel()
	got := withStandIn(t, `
		job() { streamjob --engine hadoop -input in -output out "$@" 2>/dev/null || echo "status $?"; }
		show() { echo "$1:" $(ls -A) / $(ls -A out) / $(cat out/part-* | wc -l); }
		job --force -mapper cat -numReduceTasks 2; show absent
		job -mapper cat; show unforced
		job --force -mapper false; show failed
		job --force -mapper 'grep student'; show replaced
		job --force -mapper cat --dry-run >paste; show planned
		sh paste; rm paste; show pasted
		touch out/notes; job --force -mapper true; show spared`)
	want := `absent: in out / _SUCCESS part-00000 part-00001 / 9
		status 5
		unforced: in out / _SUCCESS part-00000 part-00001 / 9
		status 1
		failed: in out / _SUCCESS part-00000 part-00001 / 9
		replaced: in out / _SUCCESS part-00000 / 2
		planned: in out paste / _SUCCESS part-00000 / 2
		pasted: in out / _SUCCESS part-00000 / 9
		status 5
		spared: in out / _SUCCESS notes part-00000 / 9
	`
	if want = strings.ReplaceAll(want, "\t", ""); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}
