#!/usr/bin/env bash
# Word count: in a pipe, and as a Streaming job.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -R "$(dirname "$0")/." "$work"
cd "$work"

echo '== the five commonest words'
mapper words --split letters --lower --combine input.txt | shuffle | reducer | shuffle -k2,2nr --top 5

echo '== all words, from a Streaming job with two reducers'
${STREAMJOB:-streamjob} -input input.txt -output out -numReduceTasks 2 \
  -mapper 'mapper words --split letters --lower' -combiner reducer -reducer reducer >&2
grep '' out/part-*
