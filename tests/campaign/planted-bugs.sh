#!/usr/bin/env bash
# Usage: planted-bugs.sh BUILD_FOLDER
# Shows that the campaign can fail: within the seeds that CI runs, it must report each bug of planted.cmake for what it is.

source "$(dirname "$0")/../../scripts/lib/common.sh"

folder=$1/tests/campaign
[[ -s $folder/planted/list ]] || die "no bug is planted"
missed=()
while read -r name breach; do
  report=$(timeout 1h "$folder/planted-$name" --seeds 1000 --failures 3 2>&1) || true
  if found=$(grep -m 1 -E "^(BREACH in seed|  and) .*($breach)" <<<"$report"); then
    echo "caught  $name, ${found#BREACH }"
  else
    echo "MISSED  $name"$'\n'"$(grep -E '^BREACH|failed' <<<"$report")"
    missed+=("$name")
  fi
done <"$folder/planted/list"
((${#missed[@]} == 0)) || die "the campaign missed: ${missed[*]}"
