# shellcheck shell=bash
# Each rule of projects as ordinary users meet it, both allowed and refused; a leader that is killed; and no controller
# at all. Dana is a developer, Robin is permitted by name, and Kim is neither.

source "$ROOT/tests/lab/lib/projects.sh"
HOSTS=(apps-1 infra-1)
ROUTE='{apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute, metadata: {name: web}, spec: {parentRefs: [{name: front}]}}'

part_create() {
  no_cluster
  cluster_file projects >cluster.yaml
  bring_up
  nodes_ready 2
  make_user dana developers
  make_user robin guests
  make_user kim guests
  expect_converged
  kubectl get validatingadmissionpolicies -o json >policies.json
  expect_json policies.json '.items | length == 9' 'all(.items[]; .status.typeChecking == {})'
}

part_requests() {
  local shop="{apiVersion: v1, kind: Namespace, metadata: {name: shop, annotations: {slipway.dev/display-name: 'The \"shop\"'}}}"
  dana create --save-config -f - <<<"$shop"
  as robin create namespace blog
  wait_for 60 mark_of shop provisioned
  wait_for 60 mark_of blog provisioned
  dana apply -f - <<<"$shop"
  prints 'The "shop" belongs to dana' dana get configmap about -o 'jsonpath={.data.text}'
  prints teams dana get namespace shop -o 'jsonpath={.metadata.labels.billing}'
  dana get resourcequota shop-quota
  dana create rolebinding kim --clusterrole view --user kim
  as kim -n shop get pods

  refused 'Ask the platform team for a project, and say "please".' as kim create namespace mine
  refused AlreadyExists as robin create namespace shop
  refused Forbidden as robin -n shop get pods
  refused Forbidden dana delete resourcequota shop-quota
  refused Forbidden dana label namespace shop slipway.dev/system=true
  refused Forbidden dana delete namespace blog
  refused "kept for the system" dana create namespace kube-mine
  refused "gives only a name" try "{apiVersion: v1, kind: Namespace, metadata: {name: a, labels: {slipway.dev/system: 'true'}}}"
  refused "must be your user name" try "{apiVersion: v1, kind: Namespace, metadata: {name: a, annotations: {slipway.dev/requester: kim}}}"
  refused "someone's project" kubectl label namespace shop slipway.dev/system=true
  sed 's/\[monitoring\]/[shop]/' cluster.yaml >trusting.yaml
  refused "shop is a project that dana requested" slipway plan -f trusting.yaml
  as robin delete namespace blog --wait=false
}

part_identity() {
  local first level
  first=$(first_uid_of shop) level=$(mark_of shop mcs)
  try_pod . >pod.json
  expect_json pod.json ".spec.securityContext == {runAsUser: $first, fsGroup: $first, seLinuxOptions: {level: \"$level\"}}"
  try_pod "container.securityContext.runAsUser = $first + 999" >/dev/null
  refused "runAsUser must be between $first and $((first + 999))" try_pod "container.securityContext.runAsUser = $first + 1000"
  refused "runAsUser must be" try_pod '.spec.securityContext.runAsUser = 0'
  refused "runAsUser must be" try_pod '.spec.initContainers = [container + {name: "init", securityContext: {runAsUser: 0}}]'
  refused "supplementalGroups must be" try_pod ".spec.securityContext.supplementalGroups = [$(first_uid_of default)]"
  refused "must give the level $level" try_pod "container.securityContext.seLinuxOptions.level = \"$(mark_of default mcs)\""
  refused "must give the level" try_pod '.spec.securityContext.seLinuxOptions.type = "spc_t"'
  refused "cannot be privileged" try_pod 'container.securityContext.privileged = true'
  refused "add none but" try_pod 'container.securityContext.capabilities.add = ["SETUID"]'
  refused "only the volumes" try_pod '.spec.volumes = [{name: "root", hostPath: {path: "/"}}]'
  refused hostPort try_pod 'container.ports = [{containerPort: 80, hostPort: 8080}]'
  refused Unconfined try_pod '.spec.securityContext.seccompProfile.type = "Unconfined"'
  refused Unconfined try_pod 'container.securityContext.appArmorProfile.type = "Unconfined"'
  refused "priority of the system" try_pod '.spec.priorityClassName = "system-node-critical"'
  refused hostPID try_pod '.spec.hostPID = true'
  refused "only slipway-projects sets" kubectl annotate --overwrite namespace shop "slipway.dev/uid-range=$(mark_of default uid-range)"

  step "system namespaces are exempt"
  kubectl apply -f - <<<"{apiVersion: v1, kind: Namespace, metadata: {name: marked, labels: {slipway.dev/system: 'true'}}}"
  for space in kube-system monitoring marked; do
    wait_for 60 kubectl -n "$space" get serviceaccount default
    pod root '.spec.hostPID = true | container.image = "quay.io/any"' | kubectl -n "$space" create --dry-run=server -o json -f - >pod.json
    expect_json pod.json '.spec.securityContext == {}' '.spec.nodeSelector == null'
    fails mark_of "$space" uid-range
  done
}

part_placement() {
  try_pod . >pod.json
  expect_json pod.json '.spec.nodeSelector == {tier: "apps"}'
  refused "nodeSelector must have tier=apps" try_pod '.spec.nodeSelector.tier = "infra"'
  kubectl annotate namespace shop slipway.dev/node-selector=tier=infra
  wait_for 30 try_pod '.spec.nodeSelector.tier = "infra"'
  kubectl annotate namespace shop slipway.dev/node-selector-
  wait_for 30 try_pod '.spec.nodeSelector.tier = "apps"'
}

part_roles() {
  wait_for 60 dana get serviceaccount builder deployer default
  dana delete serviceaccount builder --wait=false
  wait_for 60 dana get serviceaccount builder
  refused NotFound kubectl -n monitoring get serviceaccount builder
  as dana get nodes
  refused Forbidden as kim get nodes
  kubectl -n shared create configmap notice --from-literal text=hello
  prints hello as kim -n shared get configmap notice -o 'jsonpath={.data.text}'
  refused Forbidden as kim -n shared delete configmap notice
  refused Forbidden as kim -n shared get secrets
}

part_secrets() {
  local use
  for use in '.spec.volumes = [{name: "s", secret: {secretName: "key"}}]' \
    '.spec.volumes = [{name: "s", projected: {sources: [{secret: {name: "key"}}]}}]' \
    'container.env = [{name: "K", valueFrom: {secretKeyRef: {name: "key", key: "k"}}}]' \
    'container.envFrom = [{secretRef: {name: "key"}}]' '.spec.imagePullSecrets = [{name: "key"}]'; do
    dana patch serviceaccount deployer -p '{"secrets": [{"name": "key"}], "imagePullSecrets": [{"name": "key"}]}'
    wait_for 30 try_pod "$use | .spec.serviceAccountName = \"deployer\""
    refused "of the service account default" try_pod "$use"
  done
}

part_images() {
  local image
  for image in busybox docker.io/busybox docker.io/library/busybox:1 library/busybox slipway.test/a/b; do
    try_pod "container.image = \"$image\"" >/dev/null
  done
  for image in quay.io/busybox someone/busybox slipway.test.example.com/a docker.io/library-not/a localhost/library/a; do
    refused "is not from an allowed registry" try_pod "container.image = \"$image\""
  done
  pod idle | dana apply -f -
  refused "is not from an allowed registry" dana set image pod/idle main=quay.io/busybox
}

address_of() { dana get service "$1" -o 'jsonpath={.status.loadBalancer.ingress[0].ip}'; }

part_addresses() {
  try "$(service outer 'externalIPs: [198.51.100.20]')" >/dev/null
  refused "network.externalIps allows only" try "$(service outer 'externalIPs: [198.51.100.5]')"
  refused "network.externalIps allows only" try "$(service outer 'externalIPs: [192.0.2.5]')"
  refused "which is for LoadBalancer Services" try "$(service outer 'externalIPs: [203.0.113.1]')"
  service first 'type: LoadBalancer, selector: {app: secure}' | dana create -f -
  wait_for 60 prints 203.0.113.1 address_of first
  service second 'type: LoadBalancer' | dana create -f -
  wait_for 60 prints 203.0.113.2 address_of second
  service third 'type: LoadBalancer' | dana create -f -
  wait_for 60 prints "203.0.113.0/30 has no address left" dana get service third -o 'jsonpath={.status.conditions[0].message}'
  refused Forbidden dana patch service third --subresource status -p '{"status": {"loadBalancer": {"ingress": [{"ip": "203.0.113.1"}]}}}'
  dana delete service second
  wait_for 60 prints 203.0.113.2 address_of third
}

part_routes() {
  try "$(ingress "")" >route.json
  expect_json route.json '.spec.rules[0].host == "web-shop.apps.lab.test"'
  try "$(ingress shop.example.com)" >route.json
  expect_json route.json '.spec.rules[0].host == "shop.example.com"'
  refused "would take requests for every host" dana create ingress all --default-backend web:80

  step "an HTTPRoute, of a CRD that stands in for the Gateway API's"
  kubectl apply -f "$ROOT/tests/lab/fixtures/httproutes.yaml"
  wait_for 60 try "$ROUTE"
  try "$ROUTE" >route.json
  expect_json route.json '.spec.hostnames == ["web-shop.apps.lab.test"]'
}

issued() { dana get secret "$1" -o 'jsonpath={.data.tls\.crt}' | base64 -d; }
bundle() { dana get configmap trust -o json | jq -er '.data["service-ca.crt"]'; }
has_warning() { dana get events --field-selector "involvedObject.name=$1" | grep -F "$2"; }

part_certificates() {
  service secure 'selector: {app: secure}' 'service.beta.openshift.io/serving-cert-secret-name: secure-tls' | dana create -f -
  service set 'clusterIP: None' 'slipway.dev/serving-cert-secret-name: set-tls' | dana create -f -
  dana create configmap trust
  dana annotate configmap trust service.beta.openshift.io/inject-cabundle=true
  wait_for 60 bundle
  wait_for 60 dana get secret secure-tls set-tls
  issued set-tls | openssl verify -CAfile <(bundle) -purpose sslserver -verify_hostname set-0.set.shop.svc.cluster.local

  step "what is damaged is put right, and a Secret of the user's own is left alone"
  dana patch configmap trust -p '{"data": {"service-ca.crt": null}}'
  wait_for 60 bundle
  dana delete secret set-tls --wait=false
  wait_for 60 dana get secret set-tls
  dana create secret generic own --from-literal tls.crt=mine
  service taker '' 'slipway.dev/serving-cert-secret-name: own' | dana create -f -
  wait_for 60 has_warning taker "the Secret own exists, and was not made for this Service"
  prints mine issued own
}

# verifies HOST NAME: the pod `client` connects there, and checks the certificate for that name.
verifies() {
  dana exec client -- /openssl s_client -connect "$1:8443" -CAfile /trust/service-ca.crt -verify_hostname "$2" \
    -verify_return_error -brief
}

# is_routed SERVICE: kube-proxy knows its pod. Until then it rejects a SYN. If the second gets through, the kernel leaves that
# error on the socket, and s_client takes it for data and waits for ever.
is_routed() { on apps-1 'sudo nft list table ip kube-proxy' | grep -F "shop/$1/tcp/__"; }

part_pods() {
  local openssl='container.image = "slipway.test/openssl:latest" | container.volumeMounts = [.spec.volumes[] | {name, mountPath: "/\(.name)"}]'
  on apps-1 'sudo /opt/slipway/bin/ctr -n k8s.io images import -' <"$(cached openssl-image "" build_openssl_image)/image.tar"
  dana patch serviceaccount deployer -p '{"secrets": [{"name": "secure-tls"}]}'
  pod server '.metadata.labels.app = "secure" | .spec.serviceAccountName = "deployer" |
    .spec.volumes = [{name: "tls", secret: {secretName: "secure-tls", defaultMode: 288}}] | '"$openssl"' |
    container.command = ("/openssl s_server -accept 8443 -www -cert /tls/tls.crt -key /tls/tls.key" | split(" "))' >server.json
  wait_for 30 dana apply -f server.json
  pod client '.spec.volumes = [{name: "trust", configMap: {name: "trust"}}] | '"$openssl"' |
    container.command = ("/openssl s_server -accept 1024 -www -nocert" | split(" "))' | dana apply -f -
  dana wait --for condition=Ready pod/idle pod/server pod/client --timeout 300s
  prints "$(first_uid_of shop)" dana exec idle -- id -u
  prints apps-1 dana get pod idle -o 'jsonpath={.spec.nodeName}'
  wait_for 120 is_routed secure
  wait_for 120 is_routed first
  wait_for 120 verifies secure.shop.svc.cluster.local secure.shop.svc
  refused "hostname mismatch" verifies secure.shop.svc.cluster.local secure.blog.svc
  wait_for 60 verifies "$(address_of first)" secure.shop.svc

  step "an ephemeral container is held to the same rules"
  dana create role debugger --verb patch --resource pods/ephemeralcontainers --dry-run=client -o yaml | kubectl -n shop apply -f -
  kubectl -n shop create rolebinding debugger --role debugger --user dana
  echo '{"securityContext": {"runAsUser": 0}}' >root.json
  wait_for 30 dana debug idle --image "$IMAGE" --profile baseline -- true
  refused "runAsUser must be" dana debug idle --image "$IMAGE" --profile baseline --custom root.json -- true
}

marks() {
  kubectl get namespaces -l batch=many -o json |
    jq -r --arg name "slipway.dev/$1" '.items[].metadata.annotations[$name] // empty'
}
have_blocks() { (($(marks uid-range | wc -l) >= $1)); }

part_leader_killed() {
  local killed at_kill started=$SECONDS maker
  killed=$(leader)
  seq 500 | jq '{apiVersion: "v1", kind: "Namespace", metadata: {name: "many-\(.)", labels: {batch: "many"}}}' >many.json
  kubectl create -f many.json >made.log &
  maker=$!
  wait_for 120 have_blocks 10
  # SIGKILL, so that it neither finishes its writes nor gives up the Lease.
  on "$killed" 'sudo systemctl kill -s KILL slipway-projects; sudo systemctl stop slipway-projects'
  at_kill=$(marks uid-range | wc -l)
  ((at_kill < 500)) || fail "the leader was killed too late to show anything"
  wait "$maker"
  wait_for 600 have_blocks 500
  [[ $(leader) != "$killed" ]] || fail "$killed still leads"
  expect_equal "distinct blocks" "$(marks uid-range | sort -u | wc -l)" 500
  expect_equal "distinct levels" "$(marks mcs | sort -u | wc -l)" 500
  kubectl get namespaces -o json >namespaces.json
  # shellcheck disable=SC2016 # jq's own variable.
  expect_json namespaces.json '[.items[].metadata.annotations["slipway.dev/uid-range"] // empty | split("/") | map(tonumber)] |
    sort | . as $all | all(range(1; length); $all[. - 1][0] + $all[. - 1][1] <= $all[.][0])'
  figure "500 namespaces got 500 distinct blocks in $((SECONDS - started)) s; $at_kill had one when the leader was killed"
}

part_down() {
  local host first level
  first=$(first_uid_of shop) level=$(mark_of shop mcs)
  for host in "${HOSTS[@]}"; do on "$host" 'sudo systemctl stop slipway-projects'; done
  refused "unless slipway-projects is down" try_pod .
  local whole=".spec.securityContext = {runAsUser: $first, seLinuxOptions: {level: \"$level\"}} | .spec.nodeSelector.tier = \"apps\" |
    container.securityContext = {allowPrivilegeEscalation: false, capabilities: {drop: [\"ALL\"]}}"
  try_pod "$whole" >/dev/null
  refused "runAsUser must be" try_pod "$whole | .spec.securityContext.runAsUser = 0"
  refused "must give the level" try_pod "$whole | del(.spec.securityContext.seLinuxOptions)"
  refused "drop ALL" try_pod "$whole | del(container.securityContext.capabilities)"
  refused "nodeSelector must have" try_pod "$whole | del(.spec.nodeSelector)"
  refused "allowed registry" try_pod "$whole | container.image = \"quay.io/a\""
  refused "of the service account" try_pod "$whole | container.envFrom = [{secretRef: {name: \"key\"}}]"
  refused "must name its hosts" try "$(ingress "")"
  refused "must name its hosts" try "$ROUTE"
  refused "Ask the platform team" as kim create namespace mine
  dana create -f - <<<"{apiVersion: v1, kind: Namespace, metadata: {name: later, annotations: {slipway.dev/requester: dana}}}"

  step "the cluster repairs itself, and an apply brings the controllers back"
  kubectl -n kube-system delete pods -l k8s-app=kube-dns
  kubectl -n kube-system wait --for condition=Ready pods -l k8s-app=kube-dns --timeout 300s
  slipway apply --yes
  wait_for 120 mark_of later provisioned
  try_pod . >/dev/null
}

is_issued_by() { issued secure-tls | openssl x509 | openssl verify -CAfile "$1"; }
has_one_ca() { bundle >new-ca.crt && [[ $(grep -c BEGIN new-ca.crt) == 1 ]]; }

part_rotation() {
  bundle >old-ca.crt
  is_issued_by old-ca.crt
  slipway rotate ca services --yes
  expect_json applied.json 'all(.steps[]; .action != "restart")'
  wait_for 60 has_one_ca
  is_issued_by new-ca.crt
  fails is_issued_by old-ca.crt
}

is_renewed() { [[ $(issued secure-tls) != "$1" ]]; }

part_edits() {
  local before
  sed -i 's/lifetime: 720h/lifetime: 1m/; s/\[builder, deployer\]/[deployer]/; /sharedNamespaces/d; /allowedRegistries/d
    /routingSubdomain/d; s|203.0.113.0/30|203.0.113.8/29|' cluster.yaml
  before=$(issued secure-tls)
  slipway apply --yes
  expect_json applied.json '.impact == "live"'
  wait_for 120 is_renewed "$before"
  before=$(issued secure-tls)
  wait_for 60 is_renewed "$before"
  issued secure-tls | openssl verify -CAfile <(bundle)
  wait_for 120 prints 203.0.113.9 address_of first
  wait_for 60 fails as kim -n shared get configmap notice
  kubectl -n shared get configmap notice
  wait_for 60 try_pod 'container.image = "quay.io/a"'
  wait_for 300 fails dana get serviceaccount builder

  step "without certificates, no host has the service CA's key outside its store"
  sed -i 's/lifetime: 1m/enabled: false/' cluster.yaml
  slipway apply --yes
  on apps-1 'sudo ls /etc/slipway/slipway-projects' >files
  expect_no_text files services-signer.pem
  expect_no_changes
}

part_off() {
  sed -i '/^projects:/,$d' cluster.yaml
  slipway apply --yes
  wait_for 60 try_pod '.spec.securityContext.runAsUser = 0'
  refused 'cannot create resource "namespaces"' as dana create namespace more
  refused Forbidden as dana get nodes
  prints mine issued own
  expect_no_changes
}

vital_parts create requests
parts identity placement roles secrets images addresses routes certificates pods down rotation edits leader_killed off
