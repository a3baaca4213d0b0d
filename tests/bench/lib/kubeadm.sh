# shellcheck shell=bash
# The peer: kubeadm with the same binaries, P-256 keys, kube-proxy in nftables mode, CoreDNS, and Slipway's own
# local proxy as its load balancer. Its clock starts with containerd running and every image loaded.

source "$ROOT/tests/lab/lib/kubeadm.sh"

KUBEADM_ENDPOINT=127.0.0.1:7445
KUBEADM_CA=/etc/kubernetes/pki/ca.crt

prepare_peer() {
  local host files
  slipway lab wipe "${HOSTS[@]}"
  for host in "${HOSTS[@]}"; do
    files=files-$host
    rm -rf "$files"
    mkdir -p "$files"/{usr/local/bin,etc/systemd/system}
    ln -s "$SLIPWAY" "$files/usr/local/bin/slipway"
    jq -n --arg listen "$KUBEADM_ENDPOINT" --arg trustFile "$KUBEADM_CA" \
      '{format: 1, $listen, servers: [$ARGS.positional[] + ":6443"], $trustFile}' --args "${API_ADDRESSES[@]}" >"$files/etc/proxy.json"
    unit 'ExecStart=/usr/local/bin/slipway node proxy /etc/proxy.json' >"$files/etc/systemd/system/proxy.service"
  done
  prepare_kubeadm "encryptionAlgorithm: ECDSA-P256"
  on_each 'systemctl start proxy' "${HOSTS[@]}"
}

# A node is Ready only with a pod network. This one costs kubeadm no time, since it is there beforehand.
place_pod_network() {
  local number
  for number in "${!HOSTS[@]}"; do
    bridge_network "10.244.$number.0/24" | on "${HOSTS[number]}" 'cat >/etc/cni/net.d/10-pods.conflist'
  done
}

peers_kubeconfig() { on control-1 'cat /etc/kubernetes/admin.conf'; }

create_with_kubeadm() {
  kubeadm_init
  {
    peers_kubeconfig >admin.conf
    replace_corefile ""
  } &
  local patching=$!
  kubeadm_join_all
  wait "$patching"
}
