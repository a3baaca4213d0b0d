# shellcheck shell=bash
# `reboot` rolls through the control plane under the steady client. Then hosts whose updates ask for it reboot by
# themselves, one at a time and within a disruption budget.

boot_ids() { for host; do on "$host" 'cat /proc/sys/kernel/random/boot_id'; done | sort; }
# expect_rebooted BOOT_IDS HOST...
expect_rebooted() { expect_equal "boots that have not ended" "$(comm -12 <(echo "$1") <(boot_ids "${@:2}"))" ""; }
cordoned() { kubectl get nodes --field-selector spec.unschedulable=true -o name; }

part_command() {
  local before started=$SECONDS
  before=$(boot_ids "${CONTROL[@]}")
  start_steady_client
  slipway reboot control --yes
  figure "three control-plane hosts rebooted in $((SECONDS - started)) s"
  expect_rebooted "$before" "${CONTROL[@]}"
  note_leader_changes "${CONTROL[@]}"
  judge_steady_client
  expect_equal "the cordons" "$(cordoned)" ""
}

all_back() {
  local host
  cordoned | wc -l >>out-at-once
  for host; do
    on "$host" '[ ! -e /run/reboot-required ] && [ ! -e /var/lib/slipway/reboot.json ]' || return
  done
}

part_by_themselves() {
  local hosts=(control-2 "${WORKERS[@]}") before host
  { cat "$ROOT/examples/local.yaml" && echo "os: {updates: {reboot: true}}"; } >cluster.yaml
  slipway apply --yes
  deploy_guarded_pair
  before=$(boot_ids "${hosts[@]}")
  : >out-at-once
  for host in "${hosts[@]}"; do on "$host" 'touch /run/reboot-required'; done
  wait_for 900 all_back "${hosts[@]}"
  expect_rebooted "$before" "${hosts[@]}"
  expect_equal "the most nodes that were out at once" "$(sort -n out-at-once | tail -n 1)" 1
  expect_equal "the cordons" "$(cordoned)" ""
  judge_guarded_pair
  cp "$ROOT/examples/local.yaml" cluster.yaml
  slipway apply --yes
  expect_converged
}

shared_cluster
parts command by_themselves
