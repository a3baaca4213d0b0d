#!/usr/bin/env bash
# Usage: planted-bugs.sh BUILD_FOLDER
# Shows that the campaign can fail: within the seeds that CI runs, it must report each bug of planted.cmake for what it is.

source "$(dirname "$0")/../../scripts/lib/common.sh"

folder=$1/tests/campaign
[[ -s $folder/planted/list ]] || die "no bug is planted"
missed=()
while read -r name breach; do
  report=$(timeout 1h "$folder/planted-$name" --seeds 1000 --failures 3 2>&1) || true
  # A breach may quote a log, so each is put on one line.
  breaches=$(awk '/^BREACH in seed/ { within = 1; print "" } /^$/ { within = 0 } within { printf "%s ", $0 }' <<<"$report")
  if found=$(grep -m 1 -oE "^BREACH in seed .*($breach)" <<<"$breaches"); then
    echo "caught  $name, ${found#BREACH }"
  else
    echo "MISSED  $name"$'\n'"$(grep -E '^BREACH|failed' <<<"$report")"
    missed+=("$name")
  fi
done <"$folder/planted/list"
((${#missed[@]} == 0)) || die "the campaign missed: ${missed[*]}"
