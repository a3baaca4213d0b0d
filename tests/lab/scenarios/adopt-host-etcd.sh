# shellcheck shell=bash
# A cluster in Kubespray's shape is adopted: etcd is a service, on a host of its own too, the control plane runs the pods,
# kube-proxy uses iptables, and there is a static pod of the user's.

CONTROL=(control-1 control-2) WORKERS=() HOSTS=(control-1 control-2 db)
source "$ROOT/tests/lab/lib/adoption.sh"
# shellcheck disable=SC2034 # For kubeadm.sh and steady.sh.
KUBEADM_PROXY_MODE="" STEADY_HOST=db STEADY_NODE=control-1 STEADY_CA=/etc/ssl/api-ca.crt
TLS=/etc/ssl/etcd/ssl

start_etcd() {
  local host number=0 members=() urls=()
  make_ca etcd-ca
  # kubeadm copies the API server's certificate to each host that joins, so it cannot be a member's.
  make_leaf etcd-client etcd-ca IP:127.0.0.1
  for host in "${HOSTS[@]}"; do
    members+=("etcd$((++number))=https://${ADDRESS[$host]}:2380")
    urls+=("'https://${ADDRESS[$host]}:2379'")
  done
  number=0
  for host in "${HOSTS[@]}"; do
    make_leaf "member-$host" etcd-ca "IP:${ADDRESS[$host]},IP:127.0.0.1"
    install -D etcd-ca.crt "etcd-$host$TLS/ca.pem"
    install "member-$host.crt" "etcd-$host$TLS/member.pem"
    install "member-$host.key" "etcd-$host$TLS/member-key.pem"
    install etcd-client.crt "etcd-$host$TLS/client.pem"
    install etcd-client.key "etcd-$host$TLS/client-key.pem"
    # Kubespray keeps it on the first member alone.
    ((number > 0)) || install etcd-ca.key "etcd-$host$TLS/ca-key.pem"
    install -D "$(artifact etcd)" "etcd-$host/usr/local/bin/etcd"
    mkdir -p "etcd-$host/etc/systemd/system"
    unit $'EnvironmentFile=/etc/etcd.env\nExecStart=/usr/local/bin/etcd' >"etcd-$host/etc/systemd/system/etcd.service"
    # A write that a change of leader drops fails after 5 s and two election timeouts. With Kubespray's 5 s, that is later
    # than the steady client allows.
    printf 'ETCD_%s\n' "NAME=etcd$((++number))" DATA_DIR=/srv/etcd ELECTION_TIMEOUT=2000 HEARTBEAT_INTERVAL=200 \
      "INITIAL_CLUSTER=$(IFS=, && echo "${members[*]}")" "ADVERTISE_CLIENT_URLS=https://${ADDRESS[$host]}:2379" \
      "LISTEN_CLIENT_URLS=https://${ADDRESS[$host]}:2379,https://127.0.0.1:2379" \
      {LISTEN,INITIAL_ADVERTISE}"_PEER_URLS=https://${ADDRESS[$host]}:2380" {,PEER_}CLIENT_CERT_AUTH=true \
      {,PEER_}"TRUSTED_CA_FILE=$TLS/ca.pem" {,PEER_}"CERT_FILE=$TLS/member.pem" {,PEER_}"KEY_FILE=$TLS/member-key.pem" >"etcd-$host/etc/etcd.env"
    tar -c -C "etcd-$host" . | on "$host" 'tar -x -C / --no-overwrite-dir && systemctl enable --now etcd'
  done
  # shellcheck disable=SC2034 # For kubeadm.sh.
  KUBEADM_ETCD="{external: {endpoints: [$(IFS=, && echo "${urls[*]}")], caFile: $TLS/ca.pem, certFile: $TLS/client.pem, keyFile: $TLS/client-key.pem}}"
}

# shellcheck disable=SC2153 # IMAGE is from cluster.sh.
part_kubeadm() {
  start_etcd
  prepare_kubeadm "$(encrypt_with aesgcm)"
  run_kubeadm
  on control-1 'cat /etc/kubernetes/admin.conf' >admin.conf
  kubectl taint nodes --all node-role.kubernetes.io/control-plane-
  on control-1 'cat /etc/kubernetes/pki/ca.crt' | on db "cat >$STEADY_CA"
  settle_in
  # The kubelet takes a file that begins with a brace for JSON.
  on control-2 'cat >/etc/kubernetes/manifests/mine.yaml' <<<"---"$'\n'"{apiVersion: v1, kind: Pod, metadata: {name: mine},
    spec: {containers: [{name: a, image: '$IMAGE', imagePullPolicy: Never, command: [sleep, '9999']}]}}"
  expect_traffic control-1 control-2
  wait_for 120 kubectl wait --for=condition=Ready --timeout=10s pod/mine-control-2
  containers >containers.before
}

part_adopt() {
  local started=$SECONDS
  rm cluster.yaml
  slipway adopt control-1 --ssh-config "$SSH_CONFIG"
  cat cluster.yaml
  expect_text cluster.yaml "{name: etcd3, address: ${ADDRESS[db]}}" "dataDir: /srv/etcd" "electionTimeout: 2s" "mode: iptables" staticPodPath
  sed -i 's/name: etcd3,/name: db,/' cluster.yaml
  start_steady_client
  slipway apply --yes
  figure "the adoption took $((SECONDS - started)) s"
  note_leader_changes "${HOSTS[@]}"
  judge_steady_client
  expect_equal "the containers" "$(containers)" "$(<containers.before)"
  expect_converged
  expect_same_cluster
  wait_for 60 hashes_agree 3
  on control-1 'iptables-save' >output
  expect_no_text output SLIPWAY-DETOUR
  expect_exit 0 slipway backup verify
  expect_text output "decrypts with its key"
}

[[ -n ${SLIPWAY_PARTS:-} && $SLIPWAY_PARTS != *kubeadm* ]] || no_cluster
move_tools_inside kubeadm
[[ -d $SLIPWAY_LAB_DIR/kubeadm ]] || start_machines
start_balancer
vital_parts kubeadm adopt
[[ -n ${SLIPWAY_KEEP_LAB:-} ]] || destroy_labs
