# shellcheck shell=bash
# etcd and the control plane run as static pods, from images that follow artifacts.imagePattern.

source "$ROOT/tests/lab/lib/servers.sh"

# "NAME IMAGE" of each mirror pod that runs.
mirror_pods() {
  kubectl --request-timeout=10s -n kube-system get pods -o json | jq -r '.items[]
    | select(.metadata.annotations["kubernetes.io/config.mirror"] and .status.phase == "Running")
    | "\(.metadata.name) \(.spec.containers[0].image)"' | sort
}

tag_of() {
  local file
  file=$(artifact "$1")
  file=${file%/*}
  if [[ $1 == etcd ]]; then echo "${file##*/}-0"; else echo "v${file##*/}"; fi
}

# mirror_pods_are COMPONENT...
mirror_pods_are() {
  local name
  diff <(for name; do echo "$name-all-1 $REGISTRY/k8s/$name:$(tag_of "$name")"; done) <(mirror_pods)
}

# expect_in_pod COMPONENT: it has one process, which is in a pod, and its unit is active.
expect_in_pod() {
  on all-1 "systemctl is-active $1 && cat /proc/\$(pgrep -f '^([^ ]*/)?$1 ')/cgroup" >found
  expect_text found kubepods
}

schedules() {
  deploy "$1" ""
  wait_for 240 rolled_out "$1"
}

part_stage() {
  no_cluster
  cluster_file run-as-pod >cluster.yaml
  make_ca ca
  make_leaf servers ca "IP:$BRIDGE"
  new_registry_password
  printf '%s\n' 'apiVersion: audit.k8s.io/v1' 'kind: Policy' \
    'rules: [{level: Metadata, verbs: [create], resources: [{group: "", resources: [configmaps]}]}]' >audit-policy.yaml
  slipway apply --stage --yes
}

part_create() {
  local name image
  for name in etcd kube-{apiserver,controller-manager,scheduler}; do
    image=$(program_image "$name")
    push_image "$image" "k8s/$name" "$(tag_of "$name")"
  done
  push_image "$SLIPWAY_ARTIFACTS"/coredns/*/image.tar dns/coredns lab
  bring_up
  nodes_ready 1
}

part_mirror_pods() {
  local name
  wait_for 150 mirror_pods_are etcd kube-{apiserver,controller-manager,scheduler}
  for name in etcd kube-{apiserver,controller-manager,scheduler}; do expect_in_pod "$name"; done
  kubectl -n kube-system get deployment coredns -o json | jq '.spec.template.spec.containers[0]' >coredns.json
  expect_json coredns.json ".image == \"$REGISTRY/dns/coredns:lab\"" '.imagePullPolicy == "Always"'
}

part_audit() {
  kubectl create configmap "audited-$$"
  wait_for 20 on all-1 "grep -q 'AUDIT: .*method=\"create\".*/namespaces/default/configmaps' /var/log/kubernetes/audit.log"
}

part_workload() {
  schedules left
  wait_for 120 fetches left left
}

part_second_apply() { expect_no_changes; }

part_bad_flag() {
  cluster_file run-as-pod | sed 's/^scheduler: .*/scheduler: {runAs: pod, extraArgs: {http2-max-streams-per-connection: many}}/' >bad.yaml
  expect_exit 1 slipway apply -f bad.yaml --yes
  expect_text output "restart kube-scheduler failed" "its last good state was put back and is healthy" 'invalid argument "many"'
  expect_in_pod kube-scheduler
  schedules "undone-$$"
}

part_back_to_unit() {
  cluster_file run-as-pod | sed '/^scheduler: /d' >cluster.yaml
  slipway apply --yes
  expect_json applied.json '[.steps[] | select(.action == "restart").target] == ["kube-scheduler"]'
  on all-1 "cat /proc/\$(pgrep -f '^([^ ]*/)?kube-scheduler ')/cgroup" >found
  expect_text found kube-scheduler.service
  wait_for 150 mirror_pods_are etcd kube-{apiserver,controller-manager}
  schedules "unit-$$"
  expect_converged
}

vital_parts stage
start_registry
vital_parts create
parts audit workload mirror_pods second_apply bad_flag back_to_unit
