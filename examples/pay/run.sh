#!/usr/bin/env bash
# Pay by occupation, with one reducer for each of three and one for everyone else.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -R "$(dirname "$0")/." "$work"
cd "$work"

mapper fields -W --by 1 --value 2 input.txt |
  partition --match student,teacher,doctor --exec 'shuffle | reducer count sum' -o out
grep '' out/part-*
