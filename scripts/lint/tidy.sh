#!/usr/bin/env bash
# Usage: tidy.sh --all|--recent FILE...
#
# Runs clang-tidy on the files that have not passed in their present form. A pass is remembered by
# the content of the file, its project headers and the configuration, wherever the checkout is.
#
# Checking everything takes too long for a first run. So with --recent and an empty cache, files that
# the last day of commits left alone are presumed clean until they or their headers change.

source "$(dirname "$0")/../lib/common.sh"
source "$ROOT/scripts/lib/debian.sh"
source "$ROOT/scripts/lib/cmake.sh"

PASSED=$CACHE/tidy/passed
PRESUMED=$CACHE/tidy/presumed

recently_changed_files() {
  local newest
  newest=$(git log -1 --format=%ct)
  git log --since="@$((newest - 24 * 60 * 60))" --name-only --format=
  git diff --name-only HEAD
  git ls-files --others --exclude-standard
}

# check FILE MARKER
check() {
  local output
  # The compiler checks for deprecated calls. clang would also report those inside libstdc++ 12.
  if output=$(clang-tidy-19 -p build --quiet --warnings-as-errors='*' \
    --extra-arg=-Wno-unknown-warning-option --extra-arg=-Wno-deprecated-declarations "$1" 2>&1); then
    touch "$2"
  else
    printf '%s\n' "$output" >&2
    return 1
  fi
}
export -f check

scope=$1
shift
cd "$ROOT"

cold=false recent=
if [[ $scope == --recent && ! -d $PRESUMED ]]; then
  cold=true
  recent=$'\n'$(recently_changed_files)$'\n'
  mkdir -p "$PRESUMED"
fi
mkdir -p "$PASSED"

configuration=$(git ls-files -co --exclude-standard '*.clang-tidy' | xargs -r cat | digest)
inputs=$(printf '%s\n' "$@" | awk -f scripts/lint/includes.awk)
jobs=()
while read -ra files; do
  file=${files[0]}
  key=$configuration-$(sha256sum "${files[@]}" | digest)
  if $cold && [[ $recent != *$'\n'"$file"$'\n'* && $recent != *$'\n'"${file%.cc}.h"$'\n'* ]]; then
    touch "$PRESUMED/$key"
  fi
  [[ -e $PASSED/$key || ($scope == --recent && -e $PRESUMED/$key) ]] || jobs+=("$file" "$PASSED/$key")
done <<<"$inputs"

((${#jobs[@]})) || exit 0
configure build
say "clang-tidy: checking $((${#jobs[@]} / 2)) of $# files"
printf '%s\0' "${jobs[@]}" | xargs -0 -n 2 -P 2 bash -c 'check "$@"' check
