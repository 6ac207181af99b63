#!/usr/bin/env bash
# A total sort: three parts that, joined, are in order.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -R "$(dirname "$0")/." "$work"
cd "$work"

partition --balance -n 3 --exec shuffle -o out stock.tsv
grep '' out/part-*

shuffle -c out
echo '== joined, the parts are in order'
