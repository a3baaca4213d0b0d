# shellcheck shell=bash
# The real kubeadm on the lab's machines, with programs and units laid out as its packages have them. Set KUBEADM_ENDPOINT
# first. CONTROL and WORKERS name the hosts.

source "$ROOT/scripts/lib/image.sh"

TOKEN=abcdef.0123456789abcdef
CERTIFICATE_KEY=$(printf '%064d' 1)

version_of() { jq -er --arg name "$1" '[.artifacts[] | select(.name == $name or .component == $name)] | last | .version' "$SLIPWAY_ARTIFACTS/index.json"; }

KUBEADM_VERSION=$(version_of kubeadm)
KUBEADM_PROXY_MODE=nftables
KUBEADM_IMAGES=()
KUBEADM_ETCD="{local: {imageTag: $(version_of etcd)}}"

# program NAME: its path in the artifact folder, at kubeadm's version if it is one of Kubernetes.
program() {
  if [[ $1 == kube* ]]; then echo "$SLIPWAY_ARTIFACTS/kubernetes/$KUBEADM_VERSION/$1"; else artifact "$1"; fi
}

# Each has one program, with the firewalls' tools and the libraries taken from a lab machine. Without /etc/protocols, nft
# lists protocols by number, and kube-proxy deletes its own rules as strangers.
make_kubeadm_images() {
  local name tag
  rm -rf images
  mkdir -p images rootfs/usr/local/bin
  # shellcheck disable=SC2016 # The host's shell expands it.
  on "${CONTROL[0]}" 'tools="/usr/sbin/nft /usr/sbin/iptables /usr/sbin/iptables-save /usr/sbin/iptables-restore"
    tar -ch $tools /etc/protocols /usr/lib/x86_64-linux-gnu/xtables $(ldd $tools | grep -o " /[^ ]*\|/lib64/[^ ]*" | sort -u) \
      /lib/x86_64-linux-gnu/lib{pthread.so.0,dl.so.2,resolv.so.2,rt.so.1,m.so.6}' | tar -x -C rootfs
  for name in etcd kube-apiserver kube-controller-manager kube-scheduler kube-proxy; do
    rm -f rootfs/usr/local/bin/*
    install -m 755 "$(program "$name")" rootfs/usr/local/bin
    tag=v$KUBEADM_VERSION
    [[ $name != etcd ]] || tag=$(version_of etcd)
    make_image "images/$name.tar" rootfs '{"Env":["PATH=/usr/local/bin:/usr/sbin"]}' "slipway.test/$name:$tag"
  done
}

unit() { printf '[Service]\nRestart=always\nRestartSec=2\n%s\n[Install]\nWantedBy=multi-user.target\n' "$1"; }

# load_images HOST ARCHIVE...
load_images() {
  local image
  for image in "${@:2}"; do timeout 600 "$SLIPWAY" ssh "$1" -- 'ctr -n k8s.io images import -' <"$image"; done
}

# prepare_host HOST: it also gets whatever is in ./files-HOST.
prepare_host() {
  local host=$1 files=files-$1 units=files-$1/usr/lib/systemd/system name images=(images/kube-proxy.tar)
  mkdir -p "$files"/{usr/local/bin,opt/cni/bin,etc/{containerd,cni/net.d}} "$units/kubelet.service.d"
  for name in containerd containerd-shim-runc-v2 ctr runc kubelet kubeadm; do ln -s "$(program "$name")" "$files/usr/local/bin/"; done
  for name in bridge host-local loopback portmap; do ln -s "$(artifact "$name")" "$files/opt/cni/bin/"; done
  cat >"$files/etc/containerd/config.toml" <<TOML
version = 2
[plugins."io.containerd.grpc.v1.cri"]
  sandbox_image = "slipway.test/pause:$(version_of pause)"
  cni.bin_dir = "/opt/cni/bin"
[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
  runtime_type = "io.containerd.runc.v2"
  options.SystemdCgroup = true
TOML
  unit $'ExecStart=/usr/local/bin/containerd\nDelegate=yes\nKillMode=process' >"$units/containerd.service"
  unit 'ExecStart=/usr/local/bin/kubelet' >"$units/kubelet.service"
  cat >"$units/kubelet.service.d/10-kubeadm.conf" <<'UNIT'
[Service]
EnvironmentFile=-/var/lib/kubelet/kubeadm-flags.env
ExecStart=
ExecStart=/usr/local/bin/kubelet --bootstrap-kubeconfig=/etc/kubernetes/bootstrap-kubelet.conf \
  --kubeconfig=/etc/kubernetes/kubelet.conf --config=/var/lib/kubelet/config.yaml $KUBELET_KUBEADM_ARGS
UNIT
  tar -ch -C "$files" . | on "$host" 'tar -x -C / --no-overwrite-dir && sysctl -w net.ipv4.ip_forward=1 &&
    systemctl enable kubelet containerd && systemctl start containerd'

  [[ $host != control-* ]] || images=(images/*.tar)
  load_images "$host" "${images[@]}" "$(artifact "slipway.test/pause:$(version_of pause)")" \
    "$(artifact "slipway.test/coredns:$(version_of coredns)")" "${KUBEADM_IMAGES[@]}"
  on "$host" sync
}

# prepare_kubeadm [YAML]: more of the ClusterConfiguration.
prepare_kubeadm() {
  local host pid pids=()
  make_kubeadm_images
  for host in "${CONTROL[@]}" "${WORKERS[@]}"; do
    prepare_host "$host" &
    pids+=($!)
  done
  for pid in "${pids[@]}"; do wait "$pid"; done
  on "${CONTROL[0]}" 'cat >/etc/kubeadm.yaml' <<YAML
apiVersion: kubeadm.k8s.io/v1beta4
kind: InitConfiguration
bootstrapTokens: [{token: $TOKEN}]
certificateKey: "$CERTIFICATE_KEY"
nodeRegistration: {imagePullPolicy: Never, ignorePreflightErrors: [all]}
---
apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
kubernetesVersion: v$KUBEADM_VERSION
controlPlaneEndpoint: $KUBEADM_ENDPOINT
imageRepository: slipway.test
etcd: $KUBEADM_ETCD
dns: {imageTag: $(version_of coredns)}
networking: {podSubnet: 10.244.0.0/16}
${1:-}
---
apiVersion: kubeproxy.config.k8s.io/v1alpha1
kind: KubeProxyConfiguration
mode: "$KUBEADM_PROXY_MODE"
YAML
}

# kubeadm_join HOST [EXTRA_YAML]
kubeadm_join() {
  timeout 600 "$SLIPWAY" ssh "$1" -- 'cat >/etc/kubeadm.yaml && kubeadm join --config /etc/kubeadm.yaml' <<YAML
apiVersion: kubeadm.k8s.io/v1beta4
kind: JoinConfiguration
discovery: {bootstrapToken: {token: $TOKEN, apiServerEndpoint: "$KUBEADM_ENDPOINT", unsafeSkipCAVerification: true}}
nodeRegistration: {imagePullPolicy: Never, ignorePreflightErrors: [all]}
${2:-}
YAML
}

kubeadm_init() {
  timeout 600 "$SLIPWAY" ssh "${CONTROL[0]}" -- 'kubeadm init --config /etc/kubeadm.yaml --upload-certs' </dev/null
}

# Workers join side by side. Control-plane hosts join in turn, since etcd takes one learner at a time.
kubeadm_join_all() {
  local host pid pids=()
  for host in "${WORKERS[@]}"; do
    kubeadm_join "$host" &
    pids+=($!)
  done
  for host in "${CONTROL[@]:1}"; do
    kubeadm_join "$host" "controlPlane: {certificateKey: \"$CERTIFICATE_KEY\"}"
  done
  for pid in "${pids[@]}"; do wait "$pid"; done
}

run_kubeadm() {
  kubeadm_init
  kubeadm_join_all
}

# replace_corefile PLUGIN: kubeadm's own is too new for the lab's CoreDNS.
replace_corefile() {
  kubectl -n kube-system patch configmap coredns -p "$(jq -n --arg plugin "$1" \
    '{data: {Corefile: ".:53 {\n health\n ready\n \($plugin)\n kubernetes cluster.local\n}\n"}}')"
}

# bridge_network RANGE: a CNI configuration for the pods of one node.
bridge_network() {
  jq -n --arg subnet "$1" '{cniVersion: "1.0.0", name: "pods", plugins: [{type: "bridge", bridge: "cni0",
    isDefaultGateway: true, ipam: {type: "host-local", ranges: [[{$subnet}]]}}]}'
}

# Each node gets a bridge with its Node's range, and routes to the others.
connect_pods() {
  local node range other block address routes
  kubectl get nodes -o json | jq -r '.items[] |
    "\(.metadata.name) \(.spec.podCIDR) \(first(.status.addresses[] | select(.type == "InternalIP")).address)"' >ranges
  while read -r node range _; do
    routes=""
    while read -r other block address; do [[ $other == "$node" ]] || routes+="ip route add $block via $address; "; done <ranges
    bridge_network "$range" | on "$node" "cat >/etc/cni/net.d/10-pods.conflist; $routes
      nft 'table ip pods { chain out { type nat hook postrouting priority 100; ip saddr $range ip daddr != 10.244.0.0/16 masquerade; }; }'"
  done <ranges
}
