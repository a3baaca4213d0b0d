#!/usr/bin/env bash
# Usage: with-lab.sh COMMAND [ARG...]
# Runs a command with a fresh executable in SLIPWAY and an artifact folder in SLIPWAY_ARTIFACTS.
# Without micromamba, SLIPWAY_ARTIFACTS stays unset and Slipway downloads from upstream.

source "$(dirname "$0")/lib/common.sh"

"$ROOT/scripts/build.sh" slipway
export SLIPWAY=$ROOT/build/slipway

if [[ -z ${SLIPWAY_ARTIFACTS:-} ]] && command -v micromamba >/dev/null; then
  SLIPWAY_ARTIFACTS=$("$ROOT/scripts/artifacts.sh")
  export SLIPWAY_ARTIFACTS
else
  "$ROOT/scripts/artifacts.sh" --lab-only >/dev/null
fi
exec "$@"
