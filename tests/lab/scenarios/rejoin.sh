# shellcheck shell=bash
# etcd's leader is wiped, and one apply brings it back as a new member. A partitioned host catches up by itself.

shared_cluster
kubectl create secret generic "kept-$$" --from-literal=value=precious
wiped=$(etcd_leader)
member_id() { etcdctl_on "$wiped" 'member list' | awk -F', ' -v name="$wiped" '$3 == name && $6 == "false" { print $1 }'; }
before=$(member_id)

slipway lab wipe "$wiped"
wait_for 90 etcd_leader
expect_exit 0 slipway apply --yes
expect_text output "join-etcd on $wiped: it is listed as a member and has no data"
after=$(member_id)
[[ -n $after && $after != "$before" ]] || fail "$wiped was the member '$before' and is now '$after'"
expect_equal "etcd's voters" "$(etcdctl_on "$wiped" 'member list' | grep -c 'started.*false$')" 3
secret=$(on "$wiped" "curl -sf --cacert /etc/slipway/kubelet/kubernetes-ca.crt --cert /etc/slipway/pki/leaf/agent-admin.crt \
  --key /etc/slipway/pki/leaf/agent-admin.key https://127.0.0.1:6443/api/v1/namespaces/default/secrets/kept-$$")
expect_equal "the Secret, from the rebuilt API server" "$(jq -r .data.value <<<"$secret" | base64 -d)" precious
wait_for 120 slipway status
expect_converged

step "a partition"
slipway lab partition control-1
wait_for 120 kubectl --request-timeout=10s create configmap "apart-$$-$SECONDS"
expect_exit 1 slipway status
expect_text output "problem: control-1: etcd"
slipway lab heal
wait_for 180 slipway status

step "an orderly reboot"
slipway lab reboot workers-1
wait_for 180 slipway status
expect_traffic "${WORKERS[@]}"
