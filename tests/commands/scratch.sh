# shellcheck shell=bash
# What the tests of commands start with: the executable in $slipway, the checks, and an empty folder to work in.

source "$(dirname "${BASH_SOURCE[0]}")/../../scripts/lib/common.sh"
source "$ROOT/tests/lab/lib/checks.sh"
# shellcheck disable=SC2034 # For the test.
slipway=$(realpath "$1")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" || exit
export SLIPWAY_LAB_DIR=$scratch/labs XDG_CACHE_HOME=$scratch/cache
unset SLIPWAY_ARTIFACTS
