#!/usr/bin/env bash
# Letter count over three reducers: by hash, then by range.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -R "$(dirname "$0")/." "$work"
cd "$work"

# show prints each part of the output on one line.
show() {
  for part in out/part-*; do
    echo "$part: $(tr -d '\t' <"$part" | paste -sd' ' -)"
  done
}

echo "== by Hadoop's hash"
mapper letters input | partition -n 3 --exec 'shuffle | reducer' -o out
show

echo '== a-h, i-p, q-z'
mapper letters input | partition --range i,q --exec 'shuffle | reducer' -o out --force
show

echo '== the same without combining: a line for each letter of the input'
mapper regex '[A-Za-z]' --lower input | partition --range i,q --exec 'shuffle | reducer' -o out --force
show
