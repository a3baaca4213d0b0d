# shellcheck shell=bash
# A cache of folders, keyed by the recipe that makes them and by its inputs.

# cached NAME INPUTS FUNCTION [ARG...]
#
# Prints the folder that `FUNCTION OUT ARG...` filled, and runs that only if nobody has yet. The key
# covers INPUTS, the arguments and the function's code without its comments. The function starts in
# a scratch folder, which SLIPWAY_KEEP_SCRATCH=1 keeps for debugging.
cached() {
  local name=$1 inputs=$2 recipe=$3 entry
  shift 3
  entry=$CACHE/$name-$({
    declare -f "$recipe"
    printf '%s\n' "$inputs" "$@"
  } | digest)
  [[ -d $entry ]] || fill_cache_entry "$entry" "$recipe" "$@" >&2
  printf '%s\n' "$entry"
}

fill_cache_entry() (
  entry=$1 recipe=$2
  shift 2
  mkdir -p "$CACHE"
  exec {lock}>"$entry.lock"
  flock "$lock"
  [[ -d $entry ]] && exit
  rm -rf --one-file-system "$entry.partial" "$entry.scratch"
  mkdir "$entry.partial" "$entry.scratch"
  [[ -n ${SLIPWAY_KEEP_SCRATCH:-} ]] || trap 'rm -rf --one-file-system "$entry.partial" "$entry.scratch"' EXIT
  cd "$entry.scratch" || exit
  "$recipe" "$entry.partial" "$@"
  mv "$entry.partial" "$entry"
)
