#!/usr/bin/env bash
# Top URLs, and bytes sent, from the log of a web server.
set -euo pipefail
cd "$(dirname "$0")"

echo '== the three most requested paths: requests, bytes'
mapper regex '"[A-Z]+ ([^ ?]+)\S* HTTP/[\d.]+" \d+ (\S+)' --value "\$2" access.log |
  reducer --unsorted count sum --missing - |
  shuffle -k2,2nr --top 3

echo '== each status: requests, bytes'
mapper fields --log --by 6 --value 7 access.log | reducer --unsorted count sum --missing -
