# shellcheck shell=bash
# Ordinary users, and what they try in their projects.

source "$ROOT/tests/lab/lib/servers.sh"

# make_user NAME GROUP: NAME.conf, with a client certificate that the cluster has signed.
make_user() {
  openssl req -new -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout "$1.key" -subj "/CN=$1/O=$2" -out "$1.csr"
  kubectl delete csr "$1" --ignore-not-found
  jq -n --arg name "$1" --rawfile request "$1.csr" '{apiVersion: "certificates.k8s.io/v1", kind: "CertificateSigningRequest",
    metadata: {$name}, spec: {request: ($request | @base64), signerName: "kubernetes.io/kube-apiserver-client",
    usages: ["client auth"]}}' | kubectl create -f -
  kubectl certificate approve "$1"
  kubectl wait "csr/$1" '--for=jsonpath={.status.certificate}' --timeout=180s
  kubectl config view --raw -o json | jq --arg certificate "$(kubectl get csr "$1" -o 'jsonpath={.status.certificate}')" \
    --rawfile key "$1.key" '.users[0].user = {"client-certificate-data": $certificate, "client-key-data": ($key | @base64)}' \
    >"$1.conf"
}

# as USER ARGUMENT...
as() { kubectl --kubeconfig "$1.conf" "${@:2}"; }
# In her own project.
dana() { as dana -n shop "$@"; }

# refused TEXT COMMAND...
refused() {
  expect_exit 1 "${@:2}"
  expect_text output "$1"
}

# prints TEXT COMMAND...
prints() {
  local said
  said=$("${@:2}") || return
  echo "$said"
  [[ $said == "$1" ]]
}

fails() { ! "$@"; }

# pod NAME [FILTER]: a pod that says nothing about its user, edited by jq. `container` there is its only one.
pod() {
  jq -n --arg name "$1" --arg image "$IMAGE" 'def container: .spec.containers[0];
    {apiVersion: "v1", kind: "Pod", metadata: {$name}, spec: {terminationGracePeriodSeconds: 1,
      containers: [{name: "main", $image, imagePullPolicy: "Never", command: ["sleep", "3600"]}]}} | '"${2:-.}"
}

# try_pod FILTER: through admission, as Dana. Prints the pod as it would be stored.
try_pod() { pod trial "$1" | dana create --dry-run=server -o json -f -; }
# try MANIFEST: the same for any object.
try() { dana create --dry-run=server -o json -f - <<<"$1"; }

# service NAME SPEC [ANNOTATIONS]: the last two are members of YAML flow maps.
service() {
  echo "{apiVersion: v1, kind: Service, metadata: {name: $1, annotations: {${3:-}}}, spec: {ports: [{port: 8443}], $2}}"
}

ingress() {
  echo "{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: web}, spec: {rules: [{${1:+host: $1,} http: {paths:
    [{path: /, pathType: Prefix, backend: {service: {name: web, port: {number: 80}}}}]}}]}}"
}

# mark_of NAMESPACE NAME: its annotation slipway.dev/NAME.
mark_of() { kubectl get namespace "$1" -o json | jq -er --arg name "slipway.dev/$2" '.metadata.annotations[$name]'; }
first_uid_of() { mark_of "$1" uid-range | cut -d/ -f1; }
leader() { kubectl -n kube-system get lease slipway-projects -o 'jsonpath={.spec.holderIdentity}'; }

# An image with Debian's openssl, since busybox can neither serve TLS nor verify it.
build_openssl_image() {
  unpack_debian_packages "$LAB_SUITE" debian openssl libssl3t64 libc6 zlib1g libzstd1
  add_program rootfs debian/usr/bin/openssl /openssl debian
  cp -L debian/usr/lib/x86_64-linux-gnu/{libz.so.1,libzstd.so.1} rootfs/lib/x86_64-linux-gnu/
  make_image "$1/image.tar" rootfs '{"Entrypoint":["/openssl"]}' slipway.test/openssl:latest
}
