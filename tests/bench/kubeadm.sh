# shellcheck shell=bash
# The peer: kubeadm with the same binaries, P-256 keys, kube-proxy in nftables mode, CoreDNS, and Slipway's own
# local proxy as its load balancer. Its clock starts with containerd running and every image loaded.

source "$ROOT/scripts/lib/image.sh"

TOKEN=abcdef.0123456789abcdef
CERTIFICATE_KEY=$(printf '%064d' 1)
ENDPOINT=127.0.0.1:7445

version_of() { jq -er --arg name "$1" '[.artifacts[] | select(.name == $name or .component == $name)] | last | .version' "$SLIPWAY_ARTIFACTS/index.json"; }

# Each has one program, with nft and the libraries taken from a lab machine.
make_kubeadm_images() {
  local program tag
  mkdir -p images rootfs/usr/local/bin
  # shellcheck disable=SC2016 # The host's shell expands it.
  on control-1 'tar -ch /usr/sbin/nft $(ldd /usr/sbin/nft | grep -o "/[^ ]*") \
    /lib/x86_64-linux-gnu/lib{pthread.so.0,dl.so.2,resolv.so.2,rt.so.1}' | tar -x -C rootfs
  for program in etcd kube-apiserver kube-controller-manager kube-scheduler kube-proxy; do
    rm -f rootfs/usr/local/bin/*
    install -m 755 "$(artifact "$program")" rootfs/usr/local/bin
    tag=$(version_of "$program")
    [[ $program == etcd ]] || tag=v$tag
    make_image "images/$program.tar" rootfs '{"Env":["PATH=/usr/local/bin:/usr/sbin"]}' "slipway.test/$program:$tag"
  done
}

unit() { printf '[Service]\nRestart=always\nRestartSec=2\n%s\n[Install]\nWantedBy=multi-user.target\n' "$1"; }

# prepare_host HOST NUMBER
prepare_host() {
  local host=$1 files=files-$1 name image images=(images/kube-proxy.tar)
  mkdir -p "$files"/{usr/local/bin,opt/cni/bin,etc/{containerd,cni/net.d,systemd/system}}
  for name in containerd containerd-shim-runc-v2 ctr runc kubelet kubeadm; do ln -s "$(artifact "$name")" "$files/usr/local/bin/"; done
  for name in bridge host-local loopback portmap; do ln -s "$(artifact "$name")" "$files/opt/cni/bin/"; done
  ln -s "$SLIPWAY" "$files/usr/local/bin/slipway"
  cat >"$files/etc/containerd/config.toml" <<TOML
version = 2
[plugins."io.containerd.grpc.v1.cri"]
  sandbox_image = "slipway.test/pause:$(version_of pause)"
  cni.bin_dir = "/opt/cni/bin"
[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
  runtime_type = "io.containerd.runc.v2"
  options.SystemdCgroup = true
TOML
  jq -n --arg subnet "10.244.$2.0/24" '{cniVersion: "1.0.0", name: "pods", plugins: [{type: "bridge", bridge: "cni0",
    isDefaultGateway: true, ipam: {type: "host-local", ranges: [[{$subnet}]]}}]}' >"$files/etc/cni/net.d/10-pods.conflist"
  jq -n --arg listen "$ENDPOINT" '{format: 1, $listen, servers: [$ARGS.positional[] + ":6443"], trustFile: "/dev/null"}' \
    --args "${API_ADDRESSES[@]}" >"$files/etc/proxy.json"
  unit 'ExecStart=/usr/local/bin/slipway node proxy /etc/proxy.json' >"$files/etc/systemd/system/proxy.service"
  unit $'ExecStart=/usr/local/bin/containerd\nDelegate=yes\nKillMode=process' >"$files/etc/systemd/system/containerd.service"
  # shellcheck disable=SC2016 # systemd expands it.
  unit 'EnvironmentFile=-/var/lib/kubelet/kubeadm-flags.env
ExecStart=/usr/local/bin/kubelet --bootstrap-kubeconfig=/etc/kubernetes/bootstrap-kubelet.conf \
  --kubeconfig=/etc/kubernetes/kubelet.conf --config=/var/lib/kubelet/config.yaml $KUBELET_KUBEADM_ARGS' \
    >"$files/etc/systemd/system/kubelet.service"
  tar -ch -C "$files" . | on "$host" 'tar -x -C / --no-overwrite-dir && sysctl -w net.ipv4.ip_forward=1 &&
    systemctl enable kubelet && systemctl start containerd proxy'

  [[ $host != control-* ]] || images=(images/*.tar)
  for image in "${images[@]}" "$(artifact "slipway.test/pause:$(version_of pause)")" \
    "$(artifact "slipway.test/coredns:$(version_of coredns)")"; do
    timeout 600 "$SLIPWAY" ssh "$host" -- 'ctr -n k8s.io images import -' <"$image"
  done
  on "$host" sync
}

prepare_kubeadm() {
  local number pid pids=()
  make_kubeadm_images
  for number in "${!HOSTS[@]}"; do
    prepare_host "${HOSTS[number]}" "$number" &
    pids+=($!)
  done
  for pid in "${pids[@]}"; do wait "$pid"; done
  on control-1 'cat >/etc/kubeadm.yaml' <<YAML
apiVersion: kubeadm.k8s.io/v1beta4
kind: InitConfiguration
bootstrapTokens: [{token: $TOKEN}]
certificateKey: "$CERTIFICATE_KEY"
nodeRegistration: {imagePullPolicy: Never, ignorePreflightErrors: [all]}
---
apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
kubernetesVersion: v$(version_of kubeadm)
controlPlaneEndpoint: $ENDPOINT
encryptionAlgorithm: ECDSA-P256
imageRepository: slipway.test
etcd: {local: {imageTag: $(version_of etcd)}}
dns: {imageTag: $(version_of coredns)}
networking: {podSubnet: 10.244.0.0/16}
---
apiVersion: kubeproxy.config.k8s.io/v1alpha1
kind: KubeProxyConfiguration
mode: nftables
YAML
}

# kubeadm_join HOST [EXTRA_YAML]
kubeadm_join() {
  timeout 600 "$SLIPWAY" ssh "$1" -- 'cat >/etc/kubeadm.yaml && kubeadm join --config /etc/kubeadm.yaml' <<YAML
apiVersion: kubeadm.k8s.io/v1beta4
kind: JoinConfiguration
discovery: {bootstrapToken: {token: $TOKEN, apiServerEndpoint: "$ENDPOINT", unsafeSkipCAVerification: true}}
nodeRegistration: {imagePullPolicy: Never, ignorePreflightErrors: [all]}
${2:-}
YAML
}

# Workers join side by side. Control-plane hosts join in turn, since etcd takes one learner at a time.
run_kubeadm() {
  local host pid pids=()
  timeout 600 "$SLIPWAY" ssh control-1 -- 'kubeadm init --config /etc/kubeadm.yaml --upload-certs' </dev/null
  for host in "${WORKERS[@]}"; do
    kubeadm_join "$host" &
    pids+=($!)
  done
  for host in "${CONTROL[@]:1}"; do
    kubeadm_join "$host" "controlPlane: {certificateKey: \"$CERTIFICATE_KEY\"}"
  done
  for pid in "${pids[@]}"; do wait "$pid"; done
}
