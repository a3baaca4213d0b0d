# shellcheck shell=bash
# A cluster as someone runs it with kubeadm: their own HAProxy, pod network, Corefile and encryption key. ./admin.conf is
# kubeadm's throughout. HOSTS, CONTROL and WORKERS name the hosts.

source "$ROOT/tests/lab/lib/servers.sh"
source "$ROOT/tests/lab/lib/kubeadm.sh"

KUBEADM_ENDPOINT=$BRIDGE:8443
KUBEADM_IMAGES=("$(artifact "slipway.test/busybox:$(version_of busybox)")")
# shellcheck disable=SC2034 # For steady.sh.
STEADY_SERVER=$KUBEADM_ENDPOINT STEADY_CA=/etc/kubernetes/pki/ca.crt STEADY_SECONDS=2400
declare -A ADDRESS
for number in "${!HOSTS[@]}"; do ADDRESS[${HOSTS[number]}]=${BRIDGE%.*}.$((11 + number)); done

SSH_CONFIG=$SLIPWAY_LAB_DIR/kubeadm/ssh/config

# It has the usual checks, and tries no other server when one refuses a connection.
start_balancer() {
  local host haproxy libraries
  haproxy=$(cached haproxy "" unpack_haproxy "$LAB_SUITE")
  libraries=$haproxy/usr/lib/x86_64-linux-gnu
  cat >haproxy.cfg <<CONFIG
defaults
  mode tcp
  timeout connect 5s
  timeout client 1h
  timeout server 1h
  timeout check 10s
listen api
  bind $KUBEADM_ENDPOINT
  balance roundrobin
  option httpchk GET /healthz
CONFIG
  for host in "${CONTROL[@]}"; do echo "  server $host ${ADDRESS[$host]}:6443 check check-ssl verify none"; done >>haproxy.cfg
  serve haproxy "$libraries/ld-linux-x86-64.so.2" --library-path "$libraries" "$haproxy/usr/sbin/haproxy" -f haproxy.cfg
}

# Leaves a cluster file that is good only for `slipway ssh`.
start_machines() {
  local host pid pids=()
  for host in "${HOSTS[@]}"; do
    slipway lab start "$host" "${ADDRESS[$host]}" --network "${BRIDGE%.*}.0/24" --kernel "$(artifact kernel)" --root "$(artifact root.img)" &
    pids+=($!)
  done
  for pid in "${pids[@]}"; do wait "$pid"; done
  for host in "${HOSTS[@]}"; do echo "$host ${ADDRESS[$host]}"; done | jq -Rn --arg config "$SSH_CONFIG" '{
    apiVersion: "slipway/v1", name: "bare", machines: {provider: "ssh", ssh: {configFile: $config}},
    pools: {all: {roles: ["control-plane", "etcd", "worker"], hosts: [inputs | split(" ") | {name: .[0], address: .[1]}]}}}' >cluster.yaml
}

# encrypt_with PROVIDER: prints the API server's part of the ClusterConfiguration.
encrypt_with() {
  local host key
  key=$(openssl rand -base64 32)
  for host in "${CONTROL[@]}"; do
    mkdir -p "files-$host/etc/kubernetes/extra"
    jq -n --arg provider "$1" --arg key "$key" '{apiVersion: "apiserver.config.k8s.io/v1", kind: "EncryptionConfiguration",
      resources: [{resources: ["secrets", "podtemplates"], providers: [{($provider): {keys: [{name: "theirs", secret: $key}]}}, {identity: {}}]}]}' \
      >"files-$host/etc/kubernetes/extra/encryption.yaml"
    printf -- '---\n%s\n' '{apiVersion: audit.k8s.io/v1, kind: Policy, rules: [{level: Metadata, resources: [{group: "", resources: [secrets]}]}]}' \
      >"files-$host/etc/kubernetes/extra/audit.yaml"
  done
  echo "$key" >encryption.key
  cat <<YAML
clusterName: prod
apiServer:
  certSANs: [api.example.com]
  extraArgs:
    - {name: encryption-provider-config, value: /extra/encryption.yaml}
    - {name: audit-policy-file, value: /extra/audit.yaml}
    - {name: audit-log-path, value: /var/log/audit/api.log}
    - {name: event-ttl, value: 2h}
  extraVolumes:
    - {name: extra, hostPath: /etc/kubernetes/extra, mountPath: /extra, readOnly: true}
    - {name: audit, hostPath: /var/log/audit, mountPath: /var/log/audit, pathType: DirectoryOrCreate}
YAML
}

settle_in() {
  on "${CONTROL[0]}" 'cat /etc/kubernetes/admin.conf' >admin.conf
  connect_pods
  replace_corefile $'hosts {\n 192.0.2.77 printer.example.com\n fallthrough\n }'
  kubectl -n kube-system rollout restart deployment/coredns
  wait_for 240 nodes_ready $((${#CONTROL[@]} + ${#WORKERS[@]}))
  wait_for 240 kubectl -n kube-system rollout status deployment/coredns --timeout=20s
  kubectl create secret generic precious --from-literal=password=older-than-slipway
}

# Each container of the workloads and of DNS, with its ID and its restarts.
containers() {
  kubectl get pods -A -o json | jq -r '.items[] | select(.metadata.namespace == "default" or .metadata.labels["k8s-app"] == "kube-dns")
    | select(.metadata.deletionTimestamp | not)
    | .metadata.name as $pod | .status.containerStatuses[] | "\($pod) \(.containerID) \(.restartCount) \(.state | keys[0])"'
}

# What a host has of kubeadm's that a takeover sets aside or must leave alone, and what it has of Slipway's units.
kubeadm_files() {
  on "$1" 'cd /etc; find kubernetes containerd systemd/system \( -type l -printf "%p %l\n" \) -o -type f -exec sha256sum {} +' |
    grep -v 'slipway-\(signer\|renewer\|peer\)' | sort
}

# The kubelet deletes a pod's log with the pod, and the steady client's judge needs the elections in it.
keep_etcd_logs() {
  local host
  for host in "${CONTROL[@]}"; do
    # shellcheck disable=SC2016 # The host's shell expands these.
    on "$host" 'mkdir -p /var/log/kept; for log in /var/log/pods/kube-system_etcd-*/etcd/*.log; do ln -f "$log" "/var/log/kept/$(stat -c %i "$log")"; done'
  done
}

# Those since the steady client started, at this Unix time.
note_kubeadms_leader_changes() {
  local host
  for host in "${CONTROL[@]}"; do on "$host" 'cat /var/log/kept/*'; done |
    awk -v change="$LEADER_CHANGE" '$0 ~ change { print $1 }' | date -f - +%s%3N | awk -v since="${1}000" '$1 >= since' >>leader-changes
}

expect_same_cluster() {
  expect_equal "the Secret" "$(kubectl get secret precious -o 'jsonpath={.data.password}' | base64 -d)" older-than-slipway
  wait_for 60 fetches left right
  wait_for 60 fetches right left
  kubectl exec deployment/left -- nslookup -type=a printer.example.com. >output
  expect_text output 192.0.2.77
}

# stored_secret NAME: how its bytes in etcd begin.
stored_secret() { etcdctl_on "${CONTROL[0]}" "get --print-value-only /registry/secrets/default/$1" | head -c 40 | cut -d: -f1-5 | tr -cd '[:print:]'; }
