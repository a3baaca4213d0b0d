# shellcheck shell=bash
# The folder and the labs of one run of the scenarios or the benchmark. Needs common.sh.
# With SLIPWAY_KEEP_LAB set, both are left in place, and the next run goes on with them.

: "${SLIPWAY:?run this through ./dev}" "${SLIPWAY_ARTIFACTS:?run this through ./dev}"

# artifact NAME: the path of that file in the artifact folder.
artifact() {
  jq -er --arg name "$1" --arg folder "$SLIPWAY_ARTIFACTS" \
    '[.artifacts[] | select(.name == $name or .image == $name)] | last | "\($folder)/\(.path // error)"' \
    "$SLIPWAY_ARTIFACTS/index.json"
}

destroy_labs() {
  local folder
  for folder in "$SLIPWAY_LAB_DIR"/*/; do
    [[ ! -d $folder ]] || "$SLIPWAY" lab --name "$(basename "$folder")" destroy
  done
}

open_workspace() {
  export WORK=$CACHE/lab-run SLIPWAY_LAB_DIR=$CACHE/lab-run/labs
  mkdir -p "$WORK"
  # There is room for one lab. Whoever has the lock may clear away what a killed run left.
  exec 9>"$CACHE/lab-run.lock"
  flock -w 3600 9 || die "another run has had the lab for an hour"
  if [[ -z ${SLIPWAY_KEEP_LAB:-} ]]; then
    destroy_labs
    rm -rf "${WORK:?}"/*
    trap destroy_labs EXIT
  fi
  trap 'exit 1' INT TERM
}
