#!/usr/bin/env bash
# Usage: build.sh [TARGET...]
# Builds build/slipway and the tests, or only the given CMake targets.

source "$(dirname "$0")/lib/common.sh"
source "$ROOT/scripts/lib/debian.sh"
source "$ROOT/scripts/lib/cmake.sh"

configure build
compile build "$@"
