# shellcheck shell=bash
# The peer: kubeadm with the same binaries, P-256 keys, kube-proxy in nftables mode, CoreDNS, and Slipway's own
# local proxy as its load balancer. Its clock starts with containerd running and every image loaded.

source "$ROOT/tests/lab/lib/kubeadm.sh"

KUBEADM_ENDPOINT=127.0.0.1:7445

prepare_peer() {
  local number host files
  for number in "${!HOSTS[@]}"; do
    files=files-${HOSTS[number]}
    mkdir -p "$files"/{usr/local/bin,etc/{cni/net.d,systemd/system}}
    ln -s "$SLIPWAY" "$files/usr/local/bin/slipway"
    bridge_network "10.244.$number.0/24" >"$files/etc/cni/net.d/10-pods.conflist"
    jq -n --arg listen "$KUBEADM_ENDPOINT" '{format: 1, $listen, servers: [$ARGS.positional[] + ":6443"], trustFile: "/dev/null"}' \
      --args "${API_ADDRESSES[@]}" >"$files/etc/proxy.json"
    unit 'ExecStart=/usr/local/bin/slipway node proxy /etc/proxy.json' >"$files/etc/systemd/system/proxy.service"
  done
  prepare_kubeadm "encryptionAlgorithm: ECDSA-P256"
  for host in "${HOSTS[@]}"; do on "$host" 'systemctl start proxy'; done
}
