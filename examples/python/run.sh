#!/usr/bin/env bash
# Anagrams, by a mapper and a reducer in Python.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -R "$(dirname "$0")/." "$work"
cd "$work"

${STREAMJOB:-streamjob} -files map.py,reduce.py,stop.txt -input input.txt -output out \
  -mapper 'python3 map.py' -reducer 'python3 reduce.py' >&2
cat out/part-*
