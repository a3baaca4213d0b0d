#!/usr/bin/env bash
# Formats every C and C++ source in place.

source "$(dirname "$0")/lib/common.sh"
source "$ROOT/scripts/lib/debian.sh"
source "$ROOT/scripts/lib/sources.sh"

need_packages git clang-format-19
cd "$ROOT"
project_files '*.cc' '*.h' '*.c' | xargs -r -d '\n' clang-format-19 -i
