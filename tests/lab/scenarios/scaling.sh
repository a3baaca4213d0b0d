# shellcheck shell=bash
# The control plane and etcd go 1, 3, 5, 3, 1 under the steady client. At three, a dead member is replaced, a wiped one
# rejoins, and a worker comes and goes. No acknowledged write is lost. Only the two faults may fail a request, other
# than by a timeout: six machines on two cores take seconds over a write.

# shellcheck disable=SC2034 # steady.sh reads them.
STEADY_SECONDS=5000 STEADY_IS_STARVED=true STEADY_NODE=workers-1 STEADY_RATE=5

# describe CONTROL WORKERS
describe() {
  cat <<YAML
apiVersion: slipway/v1
name: scaling
kubernetes: {version: 1.34.3}
machines: {provider: local}
nodes: {drainTimeout: 20s}
pools:
  control: {roles: [control-plane, etcd], count: $1}
  workers: {roles: [worker], count: $2}
YAML
}

# expect_size CONTROL WORKERS
expect_size() {
  local hosts
  mapfile -t hosts < <(seq -f control-%g "$1" && seq -f workers-%g "$2")
  note_leader_changes "${hosts[@]:0:$1}"
  expect_equal "etcd's members, and whether each is a learner" \
    "$(etcdctl_on control-1 'member list' | awk -F', ' '{ print $3, $2, $6 }' | sort)" "$(seq -f 'control-%g started false' "$1")"
  expect_equal "the machines" "$(slipway lab list | awk '{ print $1 }' | sort | xargs)" "${hosts[*]}"
  wait_for 120 nodes_ready ${#hosts[@]}
  wait_for 90 hashes_agree "$1"
  wait_for 90 slipway plan --detailed-exitcode
}

# resize CONTROL WORKERS [OPTION...]
resize() {
  local started=$SECONDS
  describe "$1" "$2" >cluster.yaml
  slipway apply --yes "${@:3}"
  figure "the apply to $1 control-plane hosts and $2 workers took $((SECONDS - started)) s"
  expect_size "$1" "$2"
}

member_id() { etcdctl_on control-3 'member list' | awk -F', ' -v name="$1" '$3 == name { print $1 }'; }

part_create() {
  no_cluster
  describe 1 1 >cluster.yaml
  bring_up
}

part_up_to_3() { resize 3 2; }

part_replace_dead() {
  local before
  before=$(member_id control-1)
  note_leader_changes control-1
  unplanned slipway lab power-off control-1
  slipway replace control-1 --yes --allow replace
  expect_size 3 2
  [[ $(member_id control-1) != "$before" ]] || fail "control-1 is still the member $before"
}

part_blocked_drain() {
  deploy guarded workers-2
  wait_for 240 rolled_out guarded
  kubectl create poddisruptionbudget keep-guarded --selector app=guarded --min-available 1 --dry-run=client -o yaml |
    kubectl apply -f -
  describe 3 1 >smaller.yaml
  expect_exit 1 slipway apply -f smaller.yaml --yes
  expect_text output "--allow delete"
  expect_exit 1 slipway apply -f smaller.yaml --yes --allow delete
  sed -n '/^error: /,$p' output >errors
  expect_text errors workers-2 keep-guarded
  kubectl get pods -l app=guarded -o json >pods.json
  expect_json pods.json 'any(.items[]; .status.phase == "Running" and (.metadata.deletionTimestamp | not))'
}

# The same apply removes the second worker.
part_rejoin_wiped() {
  local before
  kubectl delete poddisruptionbudget keep-guarded --ignore-not-found
  before=$(member_id control-2)
  unplanned slipway lab wipe control-2
  resize 3 1 --allow delete
  [[ $(member_id control-2) != "$before" ]] || fail "control-2 is still the member $before"
}

part_up_to_5() { resize 5 1; }
part_down_to_3() { resize 3 1 --allow delete; }
part_down_to_1() { resize 1 1 --allow delete; }

vital_parts create
start_steady_client
vital_parts up_to_3 replace_dead
parts blocked_drain
vital_parts rejoin_wiped up_to_5 down_to_3
parts down_to_1
judge_steady_client
wait_for 90 slipway status
