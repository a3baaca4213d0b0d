# shellcheck shell=bash
# A 3+2 cluster of the real kubeadm is adopted under the steady client, through a failure and a kill, and no pod of a workload
# restarts. Then it is upgraded, and its encryption key is replaced.

SLIPWAY_ARTIFACTS=$(SLIPWAY_KUBERNETES_VERSIONS="1.33.4 1.34.3" "$ROOT/scripts/artifacts.sh")
source "$ROOT/tests/lab/lib/adoption.sh"
KUBEADM_VERSION=1.33.4

part_kubeadm() {
  prepare_kubeadm "$(encrypt_with aescbc)"
  run_kubeadm
  settle_in
  kubectl label node workers-1 tier=web
  kubectl taint node workers-2 dedicated=batch:PreferNoSchedule
  expect_traffic workers-1 workers-2
  containers >containers.before
  cp cluster.yaml bare.yaml
}

# Every path that is not the kernel's or a running program's, with when it last changed.
untouched() {
  local host
  for host in "${HOSTS[@]}"; do on "$host" "find /etc /opt /usr/local /var/lib/slipway* -mindepth 1 -printf '$host %p %C@\n' 2>/dev/null || true"; done | sort
}

part_inspect() {
  local before
  cp bare.yaml cluster.yaml
  rm -f adopted.yaml
  before=$(untouched)
  expect_exit 1 slipway adopt "${ADDRESS[workers-1]}" --ssh-config "$SSH_CONFIG" -f adopted.yaml
  expect_text output "name a control-plane host"
  expect_exit 1 slipway adopt control-2 --ssh-config "$SSH_CONFIG"
  expect_text output "cluster.yaml exists already"
  rm cluster.yaml
  expect_exit 0 slipway adopt "${ADDRESS[control-2]}" --ssh-config "$SSH_CONFIG"
  expect_text output "the encryption of podtemplates"
  cat cluster.yaml
  cp cluster.yaml adopted.yaml
  expect_text cluster.yaml "name: prod" "$KUBEADM_ENDPOINT" api.example.com event-ttl "tier: web" \
    dedicated=batch:PreferNoSchedule "level: Metadata"
  slipway validate
  slipway plan -o json >plan.json
  slipway plan
  expect_json plan.json '.impact == "restart"' '[.steps[].action] | index("back-up") < index("take-over")' \
    '[.steps[] | select(.action == "take-over" and .target == null)] | length == 5'
  cat output cluster.yaml plan.json >shown
  expect_no_text shown "$(<encryption.key)" "PRIVATE KEY"

  step "a file that would change what pods depend on is refused"
  sed 's|10.96.0.0/12|10.96.0.0/16|; s/1.33.4/1.34.3/' adopted.yaml >wrong.yaml
  expect_exit 1 slipway apply -f wrong.yaml --yes
  expect_text output "network.services is 10.96.0.0/16 in the file" "Kubernetes is v1.33.4"
  sed 's/^id: .*/id: another0cluster/' adopted.yaml >wrong.yaml
  expect_exit 1 slipway apply -f wrong.yaml --yes
  expect_text output "part of another cluster" "slipway adopt"
  expect_equal "the hosts' files" "$(untouched)" "$before"
}

part_adopt() {
  local first started host since=$EPOCHSECONDS
  declare -A files
  for host in "${CONTROL[@]}"; do files[$host]=$(kubeadm_files "$host"); done
  keep_etcd_logs
  start_steady_client

  step "a host whose scheduler fails goes back to kubeadm, and no other is touched"
  { cat adopted.yaml && echo 'scheduler: {extraArgs: {v: loud}}'; } >cluster.yaml
  started=$SECONDS
  expect_exit 1 slipway apply --yes
  figure "the backup, a failed takeover and the way back took $((SECONDS - started)) s"
  expect_text output "has made the backup" "it is back on its kubeadm files, since kube-scheduler is not healthy"
  first=$(sed -n 's/^error: \(control-.\): take-over failed.*/\1/p' output)
  for host in "${CONTROL[@]}"; do expect_equal "kubeadm's files on $host" "$(kubeadm_files "$host")" "${files[$host]}"; done
  wait_for 120 kubectl -n kube-system wait --for=condition=Ready --timeout=10s \
    pod/{etcd,kube-apiserver,kube-controller-manager,kube-scheduler}-"$first"
  expect_exit 1 slipway status
  expect_text output "the adoption has not finished"

  step "the adoption, killed while the second host is taken over"
  cp adopted.yaml cluster.yaml
  keep_etcd_logs
  started=$SECONDS
  kill_at "apply --yes" "take-over: done" "take-over: started"
  slipway apply --yes
  figure "the adoption took $((SECONDS - started)) s, with one kill"

  note_leader_changes "${CONTROL[@]}"
  note_kubeadms_leader_changes "$since"
  judge_steady_client
  expect_equal "the containers" "$(containers)" "$(<containers.before)"
  figure "none of $(wc -l <containers.before) containers restarted"
}

part_adopted() {
  local host
  expect_converged
  expect_same_cluster
  expect_equal "kubeadm's pods" "$(kubectl -n kube-system get pods -o name | grep -v coredns || true)" ""
  expect_equal "the CA" "$(slipway kubeconfig | grep -o 'certificate-authority-data: .*')" "$(grep -o 'certificate-authority-data: .*' admin.conf)"
  kubectl --tls-server-name api.example.com logs deployment/right | grep "right is serving"
  kubectl create secret generic newer --from-literal=password=since-slipway
  expect_equal "a new Secret's key" "$(stored_secret newer)" k8s:enc:aescbc:v1:theirs
  for host in "${CONTROL[@]}"; do on "$host" 'cat /var/log/audit/api.log; nft list tables'; done >output
  expect_text output '"name":"newer"'
  expect_no_text output slipway-detour
  expect_exit 0 slipway backup verify
  expect_text output "decrypts with its key"
}

part_upgrade() {
  local started=$SECONDS
  sed -i 's/version: 1.33.4/version: 1.34.3/' cluster.yaml
  slipway apply --yes
  figure "the upgrade to 1.34.3 took $((SECONDS - started)) s"
  expect_equal "the kubelets" "$(kubectl get nodes -o 'jsonpath={.items[*].status.nodeInfo.kubeletVersion}' | xargs -n1 | uniq -c | xargs)" \
    "5 v1.34.3"
  kubectl version | grep "Server Version: v1.34.3"
  wait_for 240 rolled_out left
  wait_for 240 rolled_out right
  expect_same_cluster
  expect_converged
}

part_rotate() {
  kubectl apply -f - <<<'{apiVersion: v1, kind: PodTemplate, metadata: {name: kept}, template: {spec: {containers: [{name: a, image: a}]}}}'
  slipway rotate encryption-key --yes
  [[ $(stored_secret precious) == k8s:enc:secretbox:v1:key-* ]] || fail "the Secret is stored as $(stored_secret precious)"
  kubectl get podtemplate kept
  expect_same_cluster
  expect_converged
}

[[ -n ${SLIPWAY_PARTS:-} && $SLIPWAY_PARTS != *kubeadm* ]] || no_cluster
move_tools_inside kubeadm
[[ -d $SLIPWAY_LAB_DIR/kubeadm ]] || start_machines
start_balancer
vital_parts kubeadm inspect adopt
parts adopted upgrade rotate
[[ -n ${SLIPWAY_KEEP_LAB:-} ]] || destroy_labs
