# shellcheck shell=bash
# A file with every setting away from its default comes up, and the effects are read back from the real components.
# Then things leave the file, and leave the hosts.

source "$ROOT/tests/lab/lib/servers.sh"

BOTH=(control-1 workers-1)
CONTROL_ADDRESS=192.168.77.11
API=https://$CONTROL_ADDRESS:8443

load_secrets() {
  AUDIT_TOKEN=$(<audit-token) PROXY_PASSWORD=p@ss$(<proxy-password)
  export AUDIT_TOKEN PROXY_PASSWORD
}

api_curl() { lab_curl --cacert cluster-ca.crt "$@"; }

# whoami CURL_OPTION...: who the API server takes that client for.
whoami() {
  api_curl --fail "$@" -H 'Content-Type: application/json' "$API/apis/authentication.k8s.io/v1/selfsubjectreviews" \
    -d '{"apiVersion": "authentication.k8s.io/v1", "kind": "SelfSubjectReview"}' | jq -e .status.userInfo
}

expect_unauthorized() {
  expect_equal "$1" "$(api_curl -o /dev/null -w '%{http_code}' "${@:2}" "$API/api")" 401
}

# expect_flags UNIT FLAG...: its process on control-1 has them.
expect_flags() {
  command_line control-1 "$1" >flags
  expect_text flags "${@:2}"
}

part_stage() {
  local host
  no_cluster
  cluster_file every-setting >cluster.yaml
  make_ca ca
  make_leaf servers ca "IP:$BRIDGE,DNS:corp.lab.test,DNS:login.lab.test"
  make_leaf public ca DNS:public.lab.test
  make_leaf extension ca DNS:extension.default.svc
  make_ca proxy-ca
  make_leaf auth-proxy proxy-ca DNS:auth-proxy
  make_leaf impostor proxy-ca DNS:impostor
  make_packages lab-stays lab-goes lab-pool
  new_registry_password
  new_secret >audit-token
  new_secret >proxy-password
  echo cluster >level
  load_secrets
  slipway apply --stage --yes
  for host in "${BOTH[@]}"; do
    # Only loop1 is not blank.
    # shellcheck disable=SC2016 # The host's shell expands these.
    on "$host" 'set -e; PATH=$PATH:/usr/sbin; mkdir /disks /disks/files; cd /disks; echo precious >files/old
      truncate -s 3G 0; truncate -s 64M 1 2 3; mkfs.ext4 -q -d files 1
      for n in 0 1 2 3; do losetup /dev/loop$n $n; done; cp /etc/resolv.conf /etc/resolv.upstream.conf'
    on "$host" 'cat /etc/issue /proc/sys/vm/swappiness' >"original-$host"
  done
}

part_create() {
  bring_up
  kubectl config view --raw -o 'jsonpath={.clusters[0].cluster.certificate-authority-data}' | base64 -d >cluster-ca.crt
  nodes_ready 2
}

part_audit() {
  local name=audited-$$
  kubectl create configmap "$name" --from-literal=colour=teal
  wait_for 20 on control-1 "grep ResponseComplete /var/log/kubernetes/audit.log | grep -q $name"
  on control-1 'cat /var/log/kubernetes/audit.log' >audit-log
  jq -s --arg name "$name" 'map(select(.objectRef.name == $name)) | last' audit-log >event.json
  expect_json event.json '.level == "Request"' '.requestObject.data.colour == "teal"'
  expect_equal "the audited resources" "$(jq -r .objectRef.resource audit-log | sort -u)" configmaps
  wait_for 20 grep -q "$name" audit-events
  expect_no_text servers.log "audit 401"
  expect_flags kube-apiserver --audit-log-maxage=7 --audit-log-maxbackup=2 --audit-log-maxsize=20 --audit-webhook-mode=blocking
}

part_tls() {
  local name server
  for server in "${API#https://}" "$CONTROL_ADDRESS:2379"; do
    expect_exit 0 in_lab timeout 60 openssl s_client -connect "$server" -alpn h2 -tls1_2 -cipher ECDHE-ECDSA-AES128-GCM-SHA256
    expect_exit 1 in_lab timeout 60 openssl s_client -connect "$server" -alpn h2 -tls1_2 -cipher ECDHE-ECDSA-AES256-GCM-SHA384
    expect_text output "handshake failure"
  done
  step "each name gets its certificate"
  lab_curl --fail --cacert ca.crt --connect-to "::$CONTROL_ADDRESS:" https://public.lab.test:8443/readyz
  for name in api.lab.test other.lab.test; do
    api_curl --fail --connect-to "::$CONTROL_ADDRESS:" "https://$name:8443/readyz"
  done
  api_curl --fail https://192.168.77.100:8443/readyz
}

part_cors() {
  api_curl -i -H 'Origin: https://console.lab.test' "$API/readyz" | tr '[:upper:]' '[:lower:]' >headers
  expect_text headers 'access-control-allow-origin: https://console.lab.test'
  api_curl -i -H 'Origin: https://console.lab.test.other.test' "$API/readyz" | tr '[:upper:]' '[:lower:]' >headers
  expect_no_text headers access-control-allow-origin
}

part_api() {
  expect_flags kube-apiserver --max-requests-inflight=500 --max-mutating-requests-inflight=250 --min-request-timeout=1200 \
    --request-timeout=1m30s --event-ttl=2h --shutdown-delay-duration=3s --enable-aggregator-routing=true \
    --disable-admission-plugins=DefaultStorageClass https://old-id.lab.test
  kubectl get --raw /apis/networking.k8s.io/v1beta1 >/dev/null
  kubectl get --raw /metrics | grep '^kubernetes_feature_enabled.* 1$' >gates
  expect_text gates '"ImageVolume"'
  kubectl get --raw /.well-known/openid-configuration >discovery.json
  expect_json discovery.json '.issuer == "https://id.lab.test"' '.jwks_uri | contains("outside.lab.test")'
  whoami --oauth2-bearer "$(kubectl create token default --audience vault)" >user.json
  expect_json user.json '.username == "system:serviceaccount:default:default"'
  expect_unauthorized "a token for another audience" --oauth2-bearer "$(kubectl create token default --audience other)"
}

part_admission() {
  kubectl create --dry-run=server -o json -f - >pod.json 2>warnings <<YAML || fail "$(cat warnings)"
apiVersion: v1
kind: Pod
metadata: {name: admitted}
spec:
  hostPID: true
  containers: [{name: main, image: "$IMAGE", resources: {limits: {lab.test/widget: 1}}}]
YAML
  expect_text warnings 'would violate PodSecurity "baseline'
  expect_json pod.json 'any(.spec.tolerations[]; .key == "lab.test/widget")' \
    '[.spec.tolerations[].tolerationSeconds | values] | sort == [200, 210]'
}

part_front_proxy() {
  local headers=(-H 'X-Forwarded-User: ada' -H 'X-Forwarded-Groups: pilots' -H 'X-Forwarded-Extra-Desk: north')
  whoami --cert auth-proxy.crt --key auth-proxy.key "${headers[@]}" >user.json
  expect_json user.json '.username == "ada"' 'any(.groups[]; . == "pilots")' '.extra.desk == ["north"]'
  expect_unauthorized "a proxy whose name is not listed" --cert impostor.crt --key impostor.key "${headers[@]}"
}

part_oidc() {
  local corp=https://corp.lab.test:9443 login=https://login.lab.test:9444 token
  token=$(id_token $corp kubectl ada)
  wait_for 30 whoami --oauth2-bearer "$token"
  whoami --oauth2-bearer "$token" >user.json
  expect_json user.json '.username == "corp:little-ada"' '.groups == ["role:pilots", "system:authenticated"]'
  token=$(id_token $corp kubectl outsider)
  expect_unauthorized "a token without the required claim" --oauth2-bearer "$token"
  token=$(id_token $corp stranger ada)
  expect_unauthorized "a token for another client" --oauth2-bearer "$token"

  step "the second issuer, which the API server reaches through the proxy"
  token=$(id_token $login kubectl bob)
  wait_for 30 whoami --oauth2-bearer "$token"
  whoami --oauth2-bearer "$token" >user.json
  expect_json user.json ".username == \"$login#bob\"" '.groups == ["oidc:staff", "system:authenticated"]'
  expect_text servers.log "proxy 200 CONNECT login.lab.test:9444"
}

part_etcd() {
  local port
  for port in 2382 2383; do
    lab_curl --fail "http://$CONTROL_ADDRESS:$port/metrics" >metrics
    expect_equal "the quota" "$(awk '$1 == "etcd_server_quota_backend_bytes" { printf "%.0f", $2 }' metrics)" $((1 << 30))
  done
  grep -q ^grpc_server_handling_seconds_bucket metrics || fail "etcd's metrics are not extensive"
  etcdctl_on control-1 'get --keys-only /lab/namespaces/default' >keys
  expect_text keys /lab/namespaces/default
  # shellcheck disable=SC2016 # The host's shell expands it.
  on control-1 'findmnt -no SOURCE /srv/etcd; ls /srv/etcd/member/snap/db
    tr "\0" "\n" </proc/$(systemctl show --value -p MainPID etcd)/environ' >found
  expect_text found /dev/loop0 /srv/etcd/member/snap/db GOMAXPROCS=2
  expect_flags etcd heartbeat-interval=300 election-timeout=3000 auto-compaction-retention=2h snapshot-count=20000 \
    max-snapshots=3 max-wals=4 max-request-bytes=4194304 log-level=warn initial-corrupt-check corrupt-check-time=4h \
    watch-progress-notify-interval=5s max-txn-ops=256 tracing-address=127.0.0.1:4318 tracing-service-name=lab-etcd
}

part_controllers() {
  local leaf=/etc/slipway/pki/leaf/agent-admin
  expect_flags kube-controller-manager --kube-api-qps=40 --kube-api-burst=60 --kube-api-content-type=application/json \
    --enable-dynamic-provisioning=false --terminated-pod-gc-threshold=1000
  kubectl get node workers-1 -o json >node.json
  expect_json node.json '.metadata.annotations | has("node.alpha.kubernetes.io/ttl") | not'
  on control-1 "curl -fsSk -m 30 --cert $leaf.crt --key $leaf.key https://127.0.0.1:10259/configz" >scheduler.json
  expect_json scheduler.json '.componentconfig | [.ClientConnection | .QPS, .Burst] == [70, 140]' \
    '.componentconfig.PercentageOfNodesToScore == 50'
}

part_kubelet() {
  local host
  for host in "${BOTH[@]}"; do
    kubectl get --raw "/api/v1/nodes/$host/proxy/configz" | jq .kubeletconfig >"$host.json"
    expect_json "$host.json" '.port == 11250' '.clusterDomain == "lab.internal"' '.containerLogMaxSize == "20Mi"' \
      '.resolvConf == "/etc/resolv.upstream.conf"' '.kubeReserved.memory == "128Mi"' '.logging.verbosity == 1' \
      '.evictionHard | .["memory.available"] == "50Mi" and has("nodefs.available")' \
      '.evictionSoft["memory.available"] == "80Mi"' '.evictionSoftGracePeriod["memory.available"] | startswith("2m")' \
      '.featureGates | .ImageVolume and .KubeletCrashLoopBackOffMax'
  done
  expect_json control-1.json '.maxPods == 100' '.systemReserved == {cpu: "50m", memory: "64Mi"}' '.clusterDNS == ["169.254.20.10"]'
  expect_json workers-1.json '.maxPods == 60' '.systemReserved == {cpu: "50m", memory: "96Mi"}' '.clusterDNS == ["10.112.0.53"]'
  kubectl get nodes -o json | jq '.items | INDEX(.metadata.name)' >nodes.json
  expect_json nodes.json '.["control-1"].metadata.labels.site == "lab"' \
    '.["workers-1"].metadata.labels | [.site, .tier, .rack] == ["pool", "general", "one"]' \
    '[.["workers-1"].spec.taints[].key] | sort == ["site", "tier"]' \
    '[.["workers-1"].spec.podCIDRs[] | split("/")[1]] == ["25", "72"]'
  on workers-1 'curl -fsS -m 30 http://127.0.0.1:10249/configz' >kube-proxy.json
  expect_text kube-proxy.json '"10m0s"'
}

part_network() {
  expect_equal "CoreDNS's replicas" "$(kubectl -n kube-system get deployment coredns -o 'jsonpath={.spec.replicas}')" 1
  deploy left workers-1
  wait_for 240 rolled_out left
  wait_for 120 fetches left left http://left.default.svc.lab.internal/
  expect_equal "a pod's MTU" "$(kubectl exec deployment/left -- cat /sys/class/net/eth0/mtu)" 1380
  expect_equal "the page, fetched by the API server" \
    "$(kubectl get --raw /api/v1/namespaces/default/services/left:80/proxy/)" "page of left"
  on control-1 'ip link show slipway-wg'
  expect_exit 1 kubectl create service nodeport ported --tcp=80 --node-port=30080
  expect_text output 20000-22767
}

part_external_ips() {
  with_external_ip() {
    kubectl create --dry-run=server -f - <<<"{\"apiVersion\": \"v1\", \"kind\": \"Service\", \"metadata\": {\"name\": \"outer\"},
      \"spec\": {\"ports\": [{\"port\": 80}], \"externalIPs\": [\"$1\"]}}"
  }
  with_external_ip 198.51.100.77
  expect_exit 1 with_external_ip 198.51.100.7
  expect_exit 1 with_external_ip 203.0.113.7
}

# The image is pulled anew, with the password that the registry has now.
expect_pull() {
  local pod=pulled-$RANDOM
  push_image "$(artifact slipway.test/busybox:1.37.0)" private/busybox "$pod"
  kubectl run "$pod" --image "images.lab.test/private/busybox:$pod" --image-pull-policy Always --restart Never -- true
  kubectl wait "pod/$pod" --for 'jsonpath={.status.phase}=Succeeded' --timeout 120s ||
    fail "no pull through the mirror: $(kubectl describe "pod/$pod" | tail)"
  grep "/manifests/$pod" registry.log | grep -F containerd/ >pulls || true
  expect_text pulls '" 200 '
}

part_mirror() {
  expect_equal "the registry, with no login" \
    "$(lab_curl --cacert ca.crt -o /dev/null -w '%{http_code}' "https://$REGISTRY/v2/")" 401
  expect_pull
  on control-1 'cat /etc/slipway/containerd/config.toml' | grep 'level =' >found
  expect_text found '"warn"'
  on workers-1 'cat /etc/slipway/containerd/config.toml' | grep 'level =' >found
  expect_text found '"error"'
}

webhook_refuses() {
  local said
  said=$(kubectl create -f - --dry-run=server 2>&1 \
    <<<'{"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "judged", "labels": {"judge": "pod"}}}') || true
  echo "$said"
  [[ $said == *"the pod says no"* ]]
}

part_extension() {
  local socat
  socat=$(debian_package socat)
  mkdir -p extension
  cp -L "$socat/usr/bin/socat" "$FIXTURES/extension.sh" extension.crt extension.key extension/
  kubectl -n kube-system get configmap extension-apiserver-authentication -o json >authentication.json
  jq -er '.data["requestheader-client-ca-file"]' authentication.json >extension/front-proxy-ca.crt
  jq -er '.data["requestheader-allowed-names"]' authentication.json >extension/allowed-names
  tar -c extension | on workers-1 'tar -x --overwrite -C /opt'
  sed "s|@image@|$IMAGE|; s|@ca@|$(base64 -w0 ca.crt)|" "$FIXTURES/extension.yaml" >extension.yaml
  kubectl apply -f extension.yaml

  wait_for 180 webhook_refuses
  wait_for 120 kubectl get --raw /apis/lab.slipway.test/v1/callers/me
  kubectl get --raw /apis/lab.slipway.test/v1/callers/me >caller.json
  expect_equal "X-Remote-User" "$(jq -r .user caller.json)" "$(kubectl auth whoami -o 'jsonpath={.status.userInfo.username}')"
  expect_json caller.json '.client | . != "" and . != "auth-proxy"'
  kubectl delete -f extension.yaml --wait=false
}

part_hosts() {
  local host
  for host in "${BOTH[@]}"; do
    on "$host" 'cat /etc/issue /srv/kept/old /usr/share/lab-stays/hello /usr/share/lab-goes/hello /proc/sys/vm/swappiness
      findmnt -no SOURCE /srv/kept; systemctl is-active stays goes; systemctl is-enabled stays
      grep -hxs loop /etc/modules-load.d/*' >found || true
    expect_equal "$host" "$(<found)" "$(printf '%s\n' 'Managed by Slipway' precious 'hello from lab-'{stays,goes} 33 \
      /dev/loop1 active active enabled loop)"
    on "$host" 'cat /proc/sys/vm/max_map_count /etc/lab/level; stat -c %a /etc/lab/level; systemctl is-active pool
      cat /usr/share/lab-pool/hello; findmnt -no SOURCE /srv/pool; findmnt -no SOURCE /srv/host; true' >"found-$host"
  done
  expect_equal "the cluster's settings" "$(xargs <found-control-1)" "262144 cluster 600 inactive"
  expect_equal "the pool's" "$(xargs <found-workers-1)" "300000 pool 640 active hello from lab-pool /dev/loop2 /dev/loop3"
  expect_text servers.log "proxy 200 GET http://packages.lab.test/lab-stays.deb"
}

part_node_exporter() {
  on workers-1 'echo "lab_answer 42" >/var/lib/node-exporter/lab.prom'
  lab_curl --fail -g 'http://192.168.77.21:9101/metrics?collect[]=textfile&collect[]=processes' >metrics
  expect_text metrics 'lab_answer 42' 'node_scrape_collector_success{collector="processes"}'
}

part_digest() {
  sed -E "s/(kubelet\/amd64: \")[0-9a-f]+/\1$(printf 'a%.0s' {1..64})/" cluster.yaml >pinned.yaml
  expect_exit 1 slipway plan -f pinned.yaml
  expect_text output kubelet
}

part_change() {
  local host secret secrets=()
  cp registry-password old-password
  new_registry_password
  cluster_file every-setting | sed '/# goes$/d' >cluster.yaml

  step "no secret is shown"
  rm -rf rendered
  slipway render --out rendered
  slipway plan -o json >plan.json
  slipway plan -o markdown >plan.md
  expect_exit 0 slipway plan --out saved.json
  find output plan.json plan.md saved.json rendered -type f -exec cat {} + >shown
  expect_json plan.json 'any(.steps[].settings[]; startswith("containerd.credentials"))'
  for secret in "$(<old-password)" "$(<registry-password)" "$(<proxy-password)" "$AUDIT_TOKEN" "$(sed -n 3p public.key)"; do
    secrets+=("$secret" "$(printf %s "$secret" | base64 -w0)" "$(printf puller:%s "$secret" | base64 -w0)")
    secrets+=("$(printf %s "$secret" | digest)")
  done
  expect_no_text shown "${secrets[@]}"

  expect_exit 0 slipway apply saved.json
  cat applied.json >>output
  expect_no_text output "${secrets[@]}"
  # The renewer stops writing metrics for node_exporter.
  expect_equal "what was restarted" "$(jq -r '[.steps[] | select(.action == "restart").target] | unique[]' applied.json | xargs)" \
    "containerd slipway-renewer"
  for host in "${BOTH[@]}"; do
    expect_equal "what came back on $host" "$(on "$host" 'cat /etc/issue /proc/sys/vm/swappiness')" "$(<"original-$host")"
    on "$host" 'systemctl is-active goes node-exporter stays; ls -d /usr/share/lab-goes /usr/share/lab-stays \
      /etc/systemd/system/goes.service /opt/slipway/bin/node_exporter 2>/dev/null; true' >found
    expect_equal "what is left on $host" "$(xargs <found)" "inactive inactive active /usr/share/lab-stays"
  done
}

part_new_password() { expect_pull; }

part_second_apply() {
  expect_no_changes
  expect_converged
}

vital_parts stage
load_secrets
start_registry
start_node_servers
vital_parts create
parts audit tls cors api admission front_proxy oidc etcd controllers kubelet external_ips hosts node_exporter digest
parts network mirror extension change new_password second_apply
