#!/usr/bin/env bash
# Stands in for the hadoop and mapred commands. Its jobs run in a copy of streamjob that lies alone beside it,
# and with the tools off the PATH, so a task finds only those that were shipped.
set -euo pipefail
PATH=${PATH/"$(dirname "$(command -v mapper)")":/}

case "$1 $2" in
  streaming\ *) exec "$(dirname "$0")/lone-streamjob" --quiet "${@:2}" ;;
  "fs -ls") ls -A "$3" >/dev/null && find "$3" -mindepth 1 -maxdepth 1 -printf '%M   1 user group %s 2001-02-03 04:05 %p\n' ;;
  "fs -mv") mv "${@:3}" ;;
  "fs -rm") rm "${@:3}" ;;
  *) exit 64 ;;
esac
