#!/usr/bin/env bash
# Why a mean needs a proper combiner.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -R "$(dirname "$0")/." "$work"
cd "$work"

echo '== the true means'
shuffle input | reducer mean

echo '== wrong: the mean of the means of the two files'
for file in input/*; do reducer mean "$file"; done | shuffle | reducer mean

echo '== right: each file passes on its count and its sum'
for file in input/*; do reducer --combiner mean "$file"; done | shuffle | reducer mean

echo '== and so as a Streaming job'
${STREAMJOB:-streamjob} -input input -output out \
  -mapper cat -combiner 'reducer --combiner mean' -reducer 'reducer mean' >&2
cat out/part-*
