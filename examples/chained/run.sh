#!/usr/bin/env bash
# Two jobs, the second of which reads the output of the first.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -R "$(dirname "$0")/." "$work"
cd "$work"

echo '== first job: views for each page and user'
${STREAMJOB:-streamjob} -D stream.num.map.output.key.fields=2 -input visits.tsv -output pairs -numReduceTasks 2 \
  -mapper 'mapper fields --by 2,1' -combiner 'reducer -k1,2' -reducer 'reducer -k1,2' >&2
shuffle -k1,2 pairs

echo '== second job: users, views and the most views by one user, for each page'
${STREAMJOB:-streamjob} -input pairs -output pages \
  -mapper 'mapper fields --by 1 --value 3' -reducer 'reducer count sum max' >&2
cat pages/part-*
