# shellcheck shell=bash
# What every script starts with: strict mode, the checkout's root, and messages.

set -euo pipefail
shopt -s inherit_errexit
umask 022

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
CACHE_HOME=${XDG_CACHE_HOME:-$HOME/.cache}
CACHE=$CACHE_HOME/slipway-dev
export ROOT CACHE PATH=$PATH:/usr/sbin:/sbin

# Progress goes to standard error, so that a script's output is only its result.
say() { printf 'dev: %s\n' "$*" >&2; }

die() {
  say "error: $*"
  exit 1
}

# Prints a short digest of standard input.
digest() { sha256sum | cut -c1-16; }

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}
