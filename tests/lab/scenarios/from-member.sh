# shellcheck shell=bash
# Two of three control-plane hosts are cut off, and the cluster is rebuilt from the third. The two go on as the old
# cluster. When they come back no client reaches it, and the next apply takes them in afresh.

LOST=(control-1 control-2)

# From the other machines and from this computer, but not from each other.
cut_off() {
  slipway lab partition "${LOST[@]}"
  in_lab nft "table ip cut { chain out { type filter hook output priority 0; ip daddr { $first, $second } drop; }; }"
}
reconnect() {
  in_lab nft delete table ip cut
  slipway lab heal
}

# dial_on HOST: the value, as that host's own API server has it.
dial_on() {
  on "$1" "curl -sSf --max-time 10 --cacert /etc/slipway/kubelet/kubernetes-ca.crt --cert $LEAVES/agent-admin.crt \
    --key $LEAVES/agent-admin.key https://127.0.0.1:6443/api/v1/namespaces/default/configmaps/dial" | jq -er .data.value
}
is_fenced() { ! on "$1" 'systemctl is-active kube-apiserver etcd'; }

shared_cluster
expect_traffic "${WORKERS[@]}"
address_of() { slipway status -o json | jq -er --arg name "$1" '.hosts[] | select(.name == $name).addresses[0]'; }
first=$(address_of "${LOST[0]}")
second=$(address_of "${LOST[1]}")
kubectl delete configmap dial --ignore-not-found
kubectl create configmap dial --from-literal=value=old
wait_for 30 dial_on control-3
# Or they would stop by themselves as soon as they are back, and prove nothing about the clients.
for host in "${LOST[@]}"; do on "$host" 'systemctl stop slipway-renewer'; done
cut_off

step "apply changes nothing, and says what to run"
runs=$(service_runs control-3 "${WORKERS[@]}" | grep -vE 'controller-manager|scheduler')
expect_exit 1 "$SLIPWAY" apply --yes
expect_text output "slipway restore --from-member control-3" "Nothing was changed"
expect_equal "the processes" "$(service_runs control-3 "${WORKERS[@]}" | grep -vE 'controller-manager|scheduler')" "$runs"

started=$SECONDS
expect_exit 0 slipway restore --from-member control-3 --yes
expect_text output "it may lag"
figure "the rebuild took $((SECONDS - started)) s"
expect_equal "the last write" "$(kubectl get configmap dial -o 'jsonpath={.data.value}')" old
kubectl patch configmap dial -p '{"data": {"value": "new"}}'
start_steady_client

step "the two come back, and still serve the old data"
reconnect
expect_equal "the old cluster's value" "$(dial_on control-1)" old
for _ in {1..20}; do
  expect_equal "what kubectl reads" "$(kubectl get configmap dial -o 'jsonpath={.data.value}')" new
  sleep 2
done
expect_equal "the old cluster's value" "$(dial_on control-2)" old
for host in "${WORKERS[@]}" control-3; do
  # The proxy's own checks last for a moment, and a client's connection stays.
  no_connection() { [[ -z $(on "$host" "ss -Htn state established '( dst $first or dst $second ) and dport 6443'") ]]; }
  wait_for 10 no_connection
done

step "they hear of it and stop"
for host in "${LOST[@]}"; do on "$host" 'systemctl start slipway-renewer'; done
for host in "${LOST[@]}"; do wait_for 120 is_fenced "$host"; done

slipway apply --yes
wait_for 60 hashes_agree 3
for host in "${LOST[@]}"; do
  expect_equal "the value on $host" "$(dial_on "$host")" new
  on "$host" 'ls -d /var/lib/etcd/member.aside-*'
done
note_leader_changes "${CONTROL[@]}"
judge_steady_client
wait_for 120 nodes_ready 5
wait_for 120 fetches left right
expect_converged
