#!/usr/bin/env bash
# Usage: lint.sh [--all | FILE...]
# Runs every linter, even after one has failed. Only clang-tidy ever skips files: see lint/tidy.sh.

source "$(dirname "$0")/lib/common.sh"
source "$ROOT/scripts/lib/debian.sh"
source "$ROOT/scripts/lib/sources.sh"

need_packages git clang-format-19 clang-tidy-19 shellcheck

if (($# == 0)) || [[ $* == --all ]]; then
  listing=$(cd "$ROOT" && project_files .)
  scope=${1:---recent}
else
  listing=$(realpath -e --relative-to="$ROOT" -- "$@")
  scope=--all
fi
cd "$ROOT"

cpp=() shell=() pages=() units=()
while read -r file; do
  if is_cpp "$file"; then cpp+=("$file"); fi
  if is_shell "$file"; then shell+=("$file"); fi
  if [[ $file == *.md ]]; then pages+=("$file"); fi
  if [[ $file == src/*.cc || $file == tests/*.cc ]]; then units+=("$file"); fi
done <<<"$listing"

failed=()
if ((${#cpp[@]})); then
  clang-format-19 --dry-run --Werror "${cpp[@]}" || failed+=("clang-format (run ./dev format)")
  awk -f scripts/lint/layers.awk "${cpp[@]}" || failed+=(layers)
fi
if ((${#shell[@]})); then
  shellcheck --external-sources --source-path=SCRIPTDIR:. "${shell[@]}" || failed+=(shellcheck)
fi
if ((${#pages[@]})); then
  awk -f scripts/lint/links.awk "${pages[@]}" || failed+=(links)
fi
if ((${#units[@]})); then
  scripts/lint/tidy.sh "$scope" "${units[@]}" || failed+=(clang-tidy)
fi
((${#failed[@]} == 0)) || die "lint failed: ${failed[*]}"
