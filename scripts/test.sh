#!/usr/bin/env bash
# Usage: test.sh [--all | --live-hetzner | CHECK [ARG...] | SCENARIO...]
# Runs every check, the cheap ones first; or only what is named.

source "$(dirname "$0")/lib/common.sh"
source "$ROOT/scripts/lib/debian.sh"
source "$ROOT/scripts/lib/cmake.sh"

# unit_tests FOLDER [NAME...]: all of them, or only executables such as net_test.
unit_tests() {
  local folder=$1 names
  shift
  names=${*:-.*}
  # Some tests meet the real sshd, ip, openssl and age.
  need_packages openssh-server iproute2 nftables openssl jq bsdutils age
  compile "$folder" "$@"
  ctest --test-dir "$ROOT/$folder" -j "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --output-on-failure --no-tests=error \
    --timeout 900 -R "^(${names// /|})(_[0-9]+)?$"
}

# configure_sanitized FOLDER SANITIZERS
configure_sanitized() {
  # llvm-19 has the program that names the functions of a report.
  need_packages clang-19 lld-19 llvm-19 libclang-rt-19-dev
  # An older checkout configured this folder for g++.
  grep -qs clang++-19 "$ROOT/$1/CMakeCache.txt" || rm -rf "${ROOT:?}/$1"
  configure "$1" -DCMAKE_CXX_COMPILER=clang++-19 -DSLIPWAY_SANITIZE="$2"
}

# The fuzzers and the unit tests share one build.
configure_asan() { configure_sanitized build-sanitize address,undefined,fuzzer-no-link; }

asan() {
  configure_asan
  unit_tests build-sanitize "$@"
}

tsan() {
  configure_sanitized build-tsan thread
  unit_tests build-tsan "$@"
}

fuzz() {
  configure_asan
  compile build-sanitize fuzz
  "$ROOT/tests/fuzz/run" "$ROOT/build-sanitize/tests/fuzz/fuzz" "$@"
}

campaign() {
  configure build
  compile build campaign
  (cd "$ROOT" && timeout 48h build/tests/campaign/campaign "$@")
}

planted-bugs() {
  configure build
  compile build planted-bugs
  "$ROOT/tests/campaign/planted-bugs.sh" "$ROOT/build"
}

export UBSAN_OPTIONS=${UBSAN_OPTIONS:-print_stacktrace=1} TSAN_OPTIONS=${TSAN_OPTIONS:-halt_on_error=1}
if [[ ${1:-} =~ ^(asan|tsan|fuzz|campaign|planted-bugs)$ ]]; then
  "$@"
  exit
fi

# Tests contact no download site, so they cannot fall back on upstream as the demo does.
[[ -n ${SLIPWAY_ARTIFACTS:-} ]] || command -v micromamba >/dev/null ||
  die "the lab scenarios need micromamba on the PATH, or an artifact folder in SLIPWAY_ARTIFACTS"

if (($# == 0)) || [[ $* == --all ]]; then
  "$ROOT/scripts/lint.sh"
  configure build
  unit_tests build
fi
if [[ $* == --all ]]; then
  (cd "$ROOT" && SLIPWAY_LONG_TESTS=1 timeout 3h build/tests/sim/sim_test --gtest_brief=1)
  for check in planted-bugs asan tsan fuzz; do "$check"; done
  campaign --seeds 100000
fi

[[ $* != --live-hetzner ]] || exec "$ROOT/scripts/with-lab.sh" "$ROOT/tests/lab/live-hetzner"
exec "$ROOT/scripts/with-lab.sh" "$ROOT/tests/lab/run" "$@"
