# shellcheck shell=bash
# A checkout that `./dev package` accepts.

source "$ROOT/scripts/lib/sources.sh"

# A release is made from a commit, so work in progress is committed in a copy.
committed_checkout() {
  if [[ -z $(git -C "$ROOT" status --porcelain) ]]; then
    echo "$ROOT"
    return
  fi
  git init -q snapshot
  (cd "$ROOT" && project_files . | tar -c -T -) | tar -x -C snapshot
  git -C snapshot add -A
  git -C snapshot -c user.name=Tests -c user.email=tests@slipway.example commit -qm "Work in progress"
  echo "$PWD/snapshot"
}
