# shellcheck shell=bash
# Machines that real cloud-init starts in any order form a cluster, with a CA host and etcd apart, while Slipway has no
# login anywhere. Then workers from the pool's config, a change, a replayed token, and two etcd hosts that are wiped.

source "$ROOT/tests/lab/lib/boot.sh"

# write_file [LINE]
write_file() {
  cat >cluster.yaml <<YAML
apiVersion: slipway/v1
name: boot
machines:
  provider: boot
  ssh: {configFile: ssh_config}
  boot: {agentUrl: "http://$BRIDGE:8000/slipway"}
artifacts: {source: "http://$BRIDGE:8000/artifacts"}
pools:
  ca: {roles: [ca], hosts: [{name: ca-1, address: 192.168.77.5}]}
  etcd:
    roles: [etcd]
    hosts: [{name: etcd-1, address: 192.168.77.6}, {name: etcd-2, address: 192.168.77.7}, {name: etcd-3, address: 192.168.77.8}]
  control: {roles: [control-plane], hosts: [{name: control-1, address: 192.168.77.11}]}
  workers:
    roles: [worker]
    maxCount: 2
    files: [{path: /etc/motd.d/pool.conf, content: {file: motd}}]
${1:-}
YAML
}

pinned_keys() { on ca-1 'cat /var/lib/slipway/record.json' | jq -c '.hosts | map_values(.identity)'; }
takes_pods() { [[ $(kubectl get node "$1" -o 'jsonpath={.status.capacity.pods}') == "$2" ]]; }

part_form() {
  local started=$SECONDS
  echo "from the operator's file" >motd
  write_file
  slipway render --format cloud-init --out out
  in_any_order boot_with_cloud_init yaml ca-1:5 etcd-1:6 etcd-2:7 etcd-3:8 control-1:11
  wait_for 900 has_logged ca-1 "the cluster is founded"
  figure "five machines booted and formed a cluster in $((SECONDS - started)) s"
  expect_exit 1 slipway kubeconfig
  expect_text output "Permission denied"
  let_operator_in ca-1 control-1
  wait_for 60 nodes_ready 1
  expect_exit 1 on ca-1 'grep -rl "PRIVATE KEY" /etc/slipway-boot'
}

part_pool() {
  local started=$SECONDS first
  boot_with_cloud_init workers-1 21 out/boot/pools/workers.yaml &
  first=$!
  boot_with_cloud_init workers-2 22 out/boot/pools/workers.yaml
  wait "$first"
  wait_for 600 nodes_ready 3
  figure "two workers booted and were Ready in $((SECONDS - started)) s"
  expect_traffic "${WORKERS[@]}"
  expect_equal "the user's file" "$(on workers-2 'cat /etc/motd.d/pool.conf')" "$(<motd)"
  wait_for 120 slipway plan --detailed-exitcode
  expect_converged
}

part_setting() {
  local host
  write_file 'kubelet: {maxPods: 50}'
  slipway apply --yes
  for host in "${WORKERS[@]}"; do wait_for 60 takes_pods "$host" 50; done
  expect_converged
}

part_replay() {
  local before
  before=$(pinned_keys)
  boot_with_cloud_init copy 30 out/boot/hosts/control-1.yaml
  wait_for 180 has_logged copy "the token of control-1 was used by a machine with another key"
  expect_equal "the pinned keys" "$(pinned_keys)" "$before"
  expect_exit 1 on copy 'test -e /etc/slipway'
  slipway lab remove copy
}

part_wiped() {
  local host id
  id=$(cluster_id ca-1)
  kubectl create secret generic precious --from-literal=value=precious
  slipway lab wipe etcd-1 etcd-2
  for host in etcd-1 etcd-2; do wait_for 240 has_logged "$host" "the token of $host was used by a machine with another key"; done
  expect_exit 1 slipway apply --yes
  for host in etcd-1 etcd-2; do expect_exit 1 on "$host" 'pgrep -x etcd || test -e /var/lib/etcd'; done
  expect_equal "the cluster" "$(cluster_id ca-1)" "$id"
}

part_recover() {
  "$SLIPWAY" restore --from-member etcd-3 --yes
  slipway kubeconfig >admin.conf
  expect_equal "the Secret" "$(kubectl get secret precious -o 'jsonpath={.data.value}' | base64 -d)" precious
  expect_converged
}

[[ -n ${SLIPWAY_PARTS:-} ]] || no_cluster
open_boot_lab
vital_parts form pool
parts setting replay
vital_parts wiped
parts recover
