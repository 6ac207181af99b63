#!/usr/bin/env bash
# An inverted index, written in Go: in a pipe, and as a Streaming job.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$(dirname "$0")"
CGO_ENABLED=0 go build -buildvcs=false -o "$work/index" .
cp -R input "$work"
cd "$work"

./index map input | shuffle | ./index reduce | tee piped

${STREAMJOB:-streamjob} -files index -input input -output out -mapper './index map' -reducer './index reduce' >&2
cmp piped out/part-00000
echo '== the Streaming job gives the same'
