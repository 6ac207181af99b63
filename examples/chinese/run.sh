#!/usr/bin/env bash
# The commonest characters, and two-character words, of a Chinese text.
set -euo pipefail
cd "$(dirname "$0")"

echo '== characters'
mapper letters --all input.txt | shuffle -k2,2nr --top 5

echo '== pairs of characters'
mapper words --split letters --stop stop.txt --ngram 2 input.txt | reducer --unsorted | shuffle -k2,2nr --top 5
