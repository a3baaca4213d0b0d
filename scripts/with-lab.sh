#!/usr/bin/env bash
# Usage: with-lab.sh COMMAND [ARG...]
# Runs a command with a fresh executable in SLIPWAY and an artifact folder in SLIPWAY_ARTIFACTS.

source "$(dirname "$0")/lib/common.sh"
source "$ROOT/scripts/lib/debian.sh"

((EUID == 0)) || die "local machines need root: run this with sudo"
"$ROOT/scripts/build.sh" slipway
export SLIPWAY=$ROOT/build/slipway

need_packages curl procps jq
if [[ -z ${SLIPWAY_ARTIFACTS:-} ]]; then
  SLIPWAY_ARTIFACTS=$("$ROOT/scripts/artifacts.sh")
  export SLIPWAY_ARTIFACTS
fi
exec "$@"
