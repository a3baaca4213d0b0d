# shellcheck shell=bash
# Kubernetes goes from 1.32 to 1.34 in one apply that is killed once, and then etcd to a newer patch. The steady client
# sees no failure, and a Deployment stays within its disruption budget.

source "$ROOT/tests/lab/lib/backups.sh"

SLIPWAY_ARTIFACTS=$(SLIPWAY_KUBERNETES_VERSIONS="1.32.3 1.33.4 1.34.3" SLIPWAY_ETCD_SUITES="$LAB_SUITE testing" \
  "$ROOT/scripts/artifacts.sh")
mapfile -t ETCDS < <(jq -r '.artifacts[] | select(.name == "etcd").version' "$SLIPWAY_ARTIFACTS/index.json")
# shellcheck disable=SC2034 # For steady.sh.
STEADY_SECONDS=3000

# write_file KUBERNETES ETCD
write_file() {
  sed "s/version: .*/version: $1/" "$ROOT/examples/local.yaml" >cluster.yaml
  printf '%s\n' "etcd: {version: $2}" "backup: {recipients: [$(backup_recipient)], interval: 0s}" >>cluster.yaml
}

count_backups() { slipway backup list -o json | jq '.backups | length'; }

part_create() {
  no_cluster
  write_file 1.32.3 "${ETCDS[0]}"
  bring_up
}

# versions_on HOST UNIT...: what their running programs say, counted.
versions_on() {
  on "$1" "for unit in ${*:2}; do /proc/\$(systemctl show --value -p MainPID \$unit)/exe --version; done" | uniq -c | xargs
}
controllers_are_new() { [[ $(versions_on "$1" kube-controller-manager kube-scheduler) == "2 Kubernetes v1.34.3" ]]; }

part_kubernetes() {
  local started host backups
  deploy_guarded_pair
  kubectl cordon control-2
  start_steady_client
  backups=$(count_backups)
  write_file 1.34.3 "${ETCDS[0]}"
  expect_exit 1 slipway apply --yes
  expect_text applied.json "cannot skip a minor version" --stepwise

  started=$SECONDS
  kill_at "apply --yes --stepwise" "control-2.*restart kube-apiserver 1.33.4"
  (($(count_backups) == backups + 1)) || fail "no backup was made first"
  step "a kill while two restarts share the permit"
  start_until "apply --yes --stepwise" "control-2.*restart kube-scheduler: started"
  wait_for 60 controllers_are_new control-2
  kill_started
  if has_in_order killed.log "control-3.*restart kube-scheduler: started"; then fail "the kill came too late"; fi
  slipway apply --yes --stepwise
  figure "1.32.3 to 1.34.3 took $((SECONDS - started)) s, with two kills"

  expect_equal "the kubelets" "$(kubectl get nodes -o 'jsonpath={.items[*].status.nodeInfo.kubeletVersion}' | xargs -n1 | uniq -c | xargs)" \
    "5 v1.34.3"
  for host in "${CONTROL[@]}"; do
    expect_equal "what runs on $host" "$(versions_on "$host" kube-{apiserver,controller-manager,scheduler,proxy})" \
      "4 Kubernetes v1.34.3"
  done
  expect_equal "the cordons" "$(kubectl get nodes --field-selector spec.unschedulable=true -o name)" node/control-2
  kubectl uncordon control-2
  judge_guarded_pair
  note_leader_changes "${CONTROL[@]}"
  judge_steady_client
  expect_converged

  write_file 1.33.4 "${ETCDS[0]}"
  expect_exit 1 slipway plan
  expect_text output "cannot go back from 1.34.3 to 1.33.4"
}

part_etcd() {
  local started
  [[ ${ETCDS[0]} != "${ETCDS[1]}" && ${ETCDS[0]%.*} == "${ETCDS[1]%.*}" ]] ||
    fail "Debian testing has no other patch of etcd ${ETCDS[0]}, but ${ETCDS[1]}"
  start_steady_client
  write_file 1.34.3 "${ETCDS[1]}"
  started=$SECONDS
  kill_at "apply --yes" "restart etcd" "restart etcd" "restart etcd"
  slipway apply --yes
  figure "etcd ${ETCDS[0]} to ${ETCDS[1]} took $((SECONDS - started)) s, with one kill"
  slipway etcd status -o json >members.json
  expect_json members.json "[.members[].version] == [range(3) | \"${ETCDS[1]}\"]"
  wait_for 60 hashes_agree 3
  note_leader_changes "${CONTROL[@]}"
  judge_steady_client
  expect_converged
}

vital_parts create kubernetes
parts etcd
# The other scenarios have an older etcd, and must not inherit this one.
[[ -n ${SLIPWAY_KEEP_LAB:-} ]] || destroy_labs
