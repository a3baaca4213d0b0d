# shellcheck shell=bash
# A cluster with the user's own etcd, pod network and cloud controller.

source "$ROOT/tests/lab/lib/servers.sh"

ADDRESS=192.168.77.11

own_etcdctl() {
  in_lab "$(artifact etcdctl)" --endpoints "https://$BRIDGE:2379" --cacert ca.crt --cert etcd-client.crt \
    --key etcd-client.key "$@"
}

start_own_etcd() {
  serve etcd "$(artifact etcd)" --data-dir etcd-data --unsafe-no-fsync --listen-client-urls "https://$BRIDGE:2379" \
    --advertise-client-urls "https://$BRIDGE:2379" --listen-peer-urls http://127.0.0.1:2380 --client-cert-auth \
    --trusted-ca-file ca.crt --cert-file servers.crt --key-file servers.key
  wait_for 60 own_etcdctl endpoint health
}

part_stage() {
  no_cluster
  cluster_file own-parts >cluster.yaml
  make_ca ca
  make_leaf servers ca "IP:$BRIDGE"
  make_leaf etcd-client ca DNS:etcd-client
  slipway apply --stage --yes
}

part_occupied() {
  own_etcdctl put /registry/namespaces/theirs "another cluster's"
  expect_exit 1 slipway apply --yes
  expect_text output /registry
  expect_equal "etcd's keys" "$(own_etcdctl get --prefix --keys-only / | xargs)" /registry/namespaces/theirs
  expect_equal "the API server" "$(on all-1 'systemctl is-active kube-apiserver || true')" inactive
}

part_create() {
  own_etcdctl del /registry/namespaces/theirs
  bring_up
}

part_etcd() {
  kubectl create configmap "stored-$$" --from-literal=colour=teal
  own_etcdctl get "/registry/configmaps/default/stored-$$" >stored
  expect_text stored teal
  expect_equal "an etcd on the host" "$(on all-1 'find /etc/systemd/system /opt/slipway/bin -name "etcd*"')" ""
}

part_node() {
  wait_for 120 kubectl get node all-1
  kubectl get node all-1 -o json >node.json
  expect_json node.json '.status.conditions[] | select(.type == "Ready") | .status == "False"' \
    'any(.spec.taints[]; .key == "node.cloudprovider.kubernetes.io/uninitialized")'
  expect_equal "Slipway's pod network" "$(on all-1 'systemctl is-active slipway-network || true')" inactive
  on all-1 'cat /etc/slipway/kubelet/config.yaml' >found
  expect_text found fieldOfTomorrow
}

part_listener() {
  expect_equal "where the API server listens" "$(on all-1 'ss -Hltn sport = :6443' | awk '{ print $4 }')" "$ADDRESS:6443"
  lab_curl -k --fail --tlsv1.3 "https://$ADDRESS:6443/readyz"
  expect_exit 35 lab_curl -k --tls-max 1.2 "https://$ADDRESS:6443/readyz"
}

part_iptables() {
  wait_for 90 on all-1 'iptables-save -t nat | grep -q default/kubernetes:https'
  on all-1 'curl -fsSk -m 20 https://10.96.0.1/readyz'
}

part_second_apply() { expect_no_changes; }

vital_parts stage
start_own_etcd
parts occupied
vital_parts create
parts etcd node listener iptables second_apply
