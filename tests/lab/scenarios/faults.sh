# shellcheck shell=bash
# For 30 minutes, seeded power cuts, partitions and killed applies strike under the steady client. After each, one apply
# makes the cluster whole and the members' hashes are equal. No acknowledged write is lost, and a killed apply fails no
# request, other than by a timeout. SLIPWAY_SEED chooses another sequence.

FAULT_SECONDS=1800
# shellcheck disable=SC2034 # steady.sh reads them.
STEADY_SECONDS=$((FAULT_SECONDS + 1800)) STEADY_IS_STARVED=true STEADY_NODE=workers-1 STEADY_RATE=6 STEADY_MIN_RATE=3
RANDOM=${SLIPWAY_SEED:-1}
FAULTS=(cut_one killed_apply part_one cut_during_apply cut_all killed_apply part_during_apply cut_two)
API_ROUND=1 ETCD_ROUND=1

describe() {
  cat >cluster.yaml <<YAML
apiVersion: slipway/v1
name: faults
kubernetes: {version: 1.34.3}
machines: {provider: local}
apiServer: {extraArgs: {event-ttl: ${API_ROUND}h}}
etcd: {extraArgs: {max-wals: "$((ETCD_ROUND + 5))"}}
pools:
  control: {roles: [control-plane, etcd], count: 3}
  workers: {roles: [worker], count: 1}
YAML
}

# These set variables: in a subshell, RANDOM would lose its seed.
choose_host() {
  host=${CONTROL[RANDOM % 3]}
  ((RANDOM % 2)) || host=$(etcd_leader)
}

choose_edit() {
  if ((RANDOM % 2)); then
    API_ROUND=$((API_ROUND + 1)) component=kube-apiserver
  else
    ETCD_ROUND=$((ETCD_ROUND + 1)) component=etcd
  fi
  describe
}

linger() { sleep $((5 + RANDOM % 30)); }

cut_power() {
  step "cutting the power of $*"
  slipway lab power-off "$@"
  linger
  slipway lab power-on "$@"
}

cut_off() {
  step "cutting $1 off from the others"
  slipway lab partition "$1"
  linger
  slipway lab heal
}

# Leaves an apply running, as $applying, a few seconds into one of its restarts.
start_apply() {
  local component restarts count=$((1 + RANDOM % 3))
  choose_edit
  restarts=("restart $component: started"{,,})
  start_until "apply --yes" "${restarts[@]:0:count}"
  applying=$!
  sleep $((RANDOM % 4))
}

# during_apply cut_power|cut_off: the apply may fail, but it must end.
during_apply() {
  local host applying status=0
  choose_host
  start_apply
  "$1" "$host"
  timeout 900 tail --pid "$applying" -f /dev/null || fail "the apply hangs:"$'\n'"$(cat killed.log)"
  wait "$applying" || status=$?
  tail -n 5 killed.log
  ((status <= 1)) || fail "the apply exited with $status"
}

# Nothing but time mends a host that was only off or apart.
recovers() {
  "$@"
  wait_for 420 all_serve
}

all_serve() {
  local host
  for host in "${CONTROL[@]}"; do on "$host" 'curl -skf -m 10 https://127.0.0.1:6443/readyz' || return; done
  nodes_ready 4
}

fault_cut_one() {
  local host
  choose_host
  unplanned recovers cut_power "$host"
}

fault_part_one() {
  local host
  choose_host
  unplanned recovers cut_off "$host"
}

fault_cut_two() {
  local first=$((RANDOM % 3))
  unplanned recovers cut_power "${CONTROL[first]}" "${CONTROL[(first + 1) % 3]}"
}

fault_cut_all() { unplanned recovers cut_power "${CONTROL[@]}"; }
fault_cut_during_apply() { unplanned recovers during_apply cut_power; }
fault_part_during_apply() { unplanned recovers during_apply cut_off; }

fault_killed_apply() {
  local applying
  start_apply
  kill -KILL "$applying" || fail "the apply had ended:"$'\n'"$(cat killed.log)"
  wait "$applying" || true
  tail -n 3 killed.log
}

# A host may still be at what a killed apply began, so this one is not held to its list of restarts.
expect_whole() {
  expect_exit 0 "$SLIPWAY" apply --yes
  wait_for 120 slipway plan --detailed-exitcode
  wait_for 120 hashes_agree 3
  note_leader_changes "${CONTROL[@]}"
}

no_cluster
describe
bring_up
start_steady_client
started=$SECONDS first=$((RANDOM % ${#FAULTS[@]})) struck=()
while ((SECONDS - started < FAULT_SECONDS)); do
  fault=${FAULTS[(first + ${#struck[@]}) % ${#FAULTS[@]}]}
  step "fault $((${#struck[@]} + 1)): $fault"
  "fault_$fault"
  expect_whole
  struck+=("$fault")
done
figure "${#struck[@]} faults in $((SECONDS - started)) s: $(printf '%s\n' "${struck[@]}" | sort | uniq -c | xargs)"
judge_steady_client
wait_for 120 hashes_agree 3
wait_for 120 slipway status
