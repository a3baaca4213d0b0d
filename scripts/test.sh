#!/usr/bin/env bash
# Usage: test.sh [--all | --live-hetzner | SCENARIO...]
# Runs every check, the cheap ones first; or only the named lab scenarios.

source "$(dirname "$0")/lib/common.sh"
source "$ROOT/scripts/lib/debian.sh"
source "$ROOT/scripts/lib/cmake.sh"

# unit_tests FOLDER [CMAKE_OPTION...]
unit_tests() {
  # Some tests meet the real sshd, ip, openssl and age.
  need_packages openssh-server iproute2 nftables openssl jq bsdutils age
  configure "$@"
  compile "$1"
  ctest --test-dir "$ROOT/$1" -j "$(nproc)" --output-on-failure --no-tests=error --timeout 900
}

if (($# == 0)) || [[ $* == --all ]]; then
  "$ROOT/scripts/lint.sh"
  unit_tests build
fi
if [[ $* == --all ]]; then
  (cd "$ROOT" && SLIPWAY_LONG_TESTS=1 timeout 3h build/tests/sim/sim_test --gtest_brief=1)
  unit_tests build-sanitize -DSLIPWAY_SANITIZE=address,undefined
fi

# Tests contact no download site, so they cannot fall back on upstream as the demo does.
[[ -n ${SLIPWAY_ARTIFACTS:-} ]] || command -v micromamba >/dev/null ||
  die "the lab scenarios need micromamba on the PATH, or an artifact folder in SLIPWAY_ARTIFACTS"
[[ $* != --live-hetzner ]] || exec "$ROOT/scripts/with-lab.sh" "$ROOT/tests/lab/live-hetzner"
exec "$ROOT/scripts/with-lab.sh" "$ROOT/tests/lab/run" "$@"
