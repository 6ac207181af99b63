#!/usr/bin/env bash
# Counts the words of a file on Spark in local mode, and checks the counts against those of a pipe.
set -euo pipefail
here=$(dirname "$0")
input=${1:-$here/../../LICENSE}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

if ! SPARK_LOCAL_IP=127.0.0.1 spark-submit --master 'local[*]' --conf spark.ui.enabled=false \
  "$here/wordcount.py" "$input" "$work/out" >"$work/log" 2>&1; then
  tail -n 30 "$work/log" >&2
  exit 1
fi
mapper "$input" | shuffle | reducer >"$work/piped"
shuffle -m "$work/out" | cmp - "$work/piped"
echo "Spark and the pipe agree. The most frequent words:"
shuffle -k2,2nr -k1,1 --top 3 "$work/out"
