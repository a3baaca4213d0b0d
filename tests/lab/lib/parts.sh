# shellcheck shell=bash
# A long scenario is a series of parts. With SLIPWAY_KEEP_LAB=1, SLIPWAY_PARTS="a b" runs only those, on the cluster
# that the last run left. Each runs in a subshell, so parts share files but no variables.

KNOWN_PARTS=() FAILED_PARTS=()

# shellcheck disable=SC2046 # One argument for each job.
end_jobs() { kill $(jobs -p) 2>/dev/null || true; }

# parts NAME...: runs the functions part_NAME, even after one has failed.
parts() {
  local name started status
  for name; do
    KNOWN_PARTS+=("$name")
    [[ " ${SLIPWAY_PARTS:-$name} " == *" $name "* ]] || continue
    step "part $name"
    started=$SECONDS status=0
    # In the background, because a subshell that is itself tested would not stop at its first failure.
    (
      trap end_jobs EXIT
      "part_$name"
    ) &
    wait $! || status=$?
    if ((status == 0)); then
      echo $'\n'"part $name passed ($((SECONDS - started)) s)" >&2
    else
      echo $'\n'"part $name FAILED ($((SECONDS - started)) s)" >&2
      FAILED_PARTS+=("$name")
    fi
  done
}

# vital_parts NAME...: the same, for those without which the rest would mean nothing.
vital_parts() {
  local name failures=${#FAILED_PARTS[@]}
  for name; do
    parts "$name"
    ((${#FAILED_PARTS[@]} == failures)) || fail "these parts failed: ${FAILED_PARTS[*]}"
  done
}

conclude_parts() {
  local name
  ((${#KNOWN_PARTS[@]})) || return 0
  ((${#FAILED_PARTS[@]} == 0)) || fail "these parts failed: ${FAILED_PARTS[*]}"
  for name in ${SLIPWAY_PARTS:-}; do
    [[ " ${KNOWN_PARTS[*]} " == *" $name "* ]] || fail "there is no part '$name', only: ${KNOWN_PARTS[*]}"
  done
}
