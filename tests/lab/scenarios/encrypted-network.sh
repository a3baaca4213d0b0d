# shellcheck shell=bash
# Pods talk across hosts through WireGuard, on both IP families. The virtual address outlives its holder.

ALL=(all-1 all-2 all-3)
VIRTUAL=192.168.77.100

part_create() {
  no_cluster
  cat >cluster.yaml <<YAML
apiVersion: slipway/v1
name: encrypted
kubernetes: {version: 1.34.3}
machines:
  provider: local
  local: {network: [192.168.77.0/24, "fd00:77::/64"]}
network:
  pods: [10.244.0.0/16, "fd00:10::/56"]
  services: [10.96.0.0/16, "fd00:20::/112"]
  encryption: wireguard
apiServer: {virtualAddress: $VIRTUAL}
pools:
  all: {roles: [control-plane, etcd, worker], count: 3}
YAML
  bring_up
  nodes_ready 3
  expect_no_changes
}

received() { on all-1 'cat /sys/class/net/slipway-wg/statistics/rx_bytes'; }

part_wireguard() {
  local host address addresses before size
  expect_traffic all-1 all-2
  for host in "${ALL[@]}"; do
    on "$host" 'ip -d link' >links
    expect_text links slipway-wg wireguard
    expect_no_text links slipway-vxlan
  done
  read -ra addresses <<<"$(kubectl get pods -l app=right -o 'jsonpath={.items[0].status.podIPs[*].ip}')"
  [[ ${addresses[0]} == 10.244.* && ${addresses[1]:-} == fd00:10:* ]] || fail "the pod's addresses are ${addresses[*]}"
  # A large file, so that the counter moves by more than handshakes would, and packets are as large as the MTU lets them be.
  for address in "${addresses[0]}" "[${addresses[1]}]"; do
    wait_for 60 fetches left right "http://$address:8080/"
    before=$(received)
    size=$(kubectl exec deployment/left -- sh -c "timeout 60 wget -qO- 'http://$address:8080/bin/busybox' | wc -c")
    ((size > 1000000)) || fail "only $size bytes came from $address"
    (($(received) - before >= size)) || fail "the $size bytes from $address did not come through slipway-wg"
  done
  wait_for 60 fetches left right "http://[$(kubectl get service right -o 'jsonpath={.spec.clusterIPs[1]}')]/"
}

holders() {
  local host
  for host in "${ALL[@]}"; do
    if [[ $(on "$host" 'ip -o address') == *" $VIRTUAL/"* ]]; then echo "$host"; fi
  done
}
has_one_holder() { [[ $(holders | wc -l) == 1 ]]; }

# Reading an object takes etcd too.
virtual_kubectl_works() {
  in_lab timeout 5 "$KUBECTL" --kubeconfig virtual.conf --cache-dir "$WORK/kubectl" --request-timeout=2s get namespace default
}

milliseconds() { date +%s%3N; }

part_virtual_address() {
  local holder cut took
  slipway lab power-on "${ALL[@]}"
  slipway kubeconfig --server "$VIRTUAL" >virtual.conf
  wait_for 120 virtual_kubectl_works
  wait_for 30 has_one_holder
  holder=$(holders)
  step "$holder has the address, and etcd's leader is $(etcd_leader)"
  cut=$(milliseconds)
  slipway lab power-off "$holder"
  until virtual_kubectl_works; do
    (($(milliseconds) - cut < 120000)) || fail "kubectl still fails two minutes after $holder lost power"
    sleep 0.2
  done
  took=$(($(milliseconds) - cut))
  figure "with the holder of the virtual address off, kubectl worked again after $took ms"

  slipway lab power-on "$holder"
  wait_for 300 slipway status
  wait_for 30 has_one_holder
  ((took <= 15000)) || fail "kubectl took $took ms to work again, which is over 15 s"
}

# The host that lost power has its tunnels back.
part_after_the_cut() {
  deploy third all-3
  wait_for 240 rolled_out third
  wait_for 240 fetches left right
  wait_for 120 fetches third left
  wait_for 120 fetches third right
  expect_converged
}

vital_parts create
parts wireguard virtual_address after_the_cut
