#!/usr/bin/env bash
# Usage: import.sh SLIPWAY
# From another tool's files to a plan, as the guides in docs/import go.

source "$(dirname "$0")/scratch.sh"
samples=$ROOT/src/import/testdata

# import FORMAT SAMPLE: leaves cluster.yaml, and checks the JSON against it.
import() {
  step "$1 $2"
  "$slipway" import "$1" "$samples/$1/$2" >cluster.yaml 2>summary
  "$slipway" import "$1" "$samples/$1/$2" -o json >report.json 2>/dev/null
  expect_equal "the JSON's cluster" "$(jq -r .cluster report.json)" "$(cat cluster.yaml)"
  expect_json report.json 'keys == ["cluster", "keys"]' \
    'all(.keys[]; keys == ["file", "key", "line", "reason", "status", "to"] and .line > 0)' \
    'all(.keys[]; if .status == "mapped" then .to != "" else (.status | IN("obsolete", "unsupported")) and .reason != "" end)'
  expect_text summary "$(jq '.keys | length' report.json) keys: "
  for printed in report.json summary; do expect_no_text "$printed" hunter2; done
}

# fill PATTERN VALUE...: validate names every gap and nothing else. Each whose text matches gets that value.
fill() {
  expect_exit 1 "$slipway" validate -o json
  expect_json output 'all(.diagnostics[] | select(.severity == "error"); .message | contains(": fill in "))'
  expect_equal "the lines of the gaps" \
    "$(jq '.diagnostics[] | select(.severity == "error") | .line' output | uniq)" \
    "$(grep -n '"FILL IN: ' cluster.yaml | cut -d: -f1)"
  expect_text summary "To fill in:"
  while (($# > 0)); do
    sed -i -E "s|\"FILL IN: [^\"]*$1[^\"]*\"|$2|g" cluster.yaml
    shift 2
  done
}

# reaches_hosts TEXT...: the file is valid and can be planned for, and these are in its hosts' files.
reaches_hosts() {
  expect_exit 0 "$slipway" validate
  rm -rf rendered
  expect_exit 0 "$slipway" render --out rendered
  find rendered/hosts -type f -exec cat {} + >all-files
  expect_text all-files "$@"
  { sed '/^containerd:$/a\  logLevel: warn' cluster.yaml && echo 'upgrade: {maxUnavailable: 2}'; } >edited.yaml
  grep -q '^containerd:' cluster.yaml || echo 'containerd: {logLevel: warn}' >>edited.yaml
  expect_exit 0 "$slipway" plan -f edited.yaml --from cluster.yaml
  expect_text output "containerd.logLevel changed"
}

openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=www.example.com \
  -addext subjectAltName=DNS:www.example.com -keyout copy.key -out copy.crt 2>/dev/null
echo '{apiVersion: audit.k8s.io/v1, kind: Policy, rules: [{level: Request}]}' >audit.yaml
printf 'dana:%s%053d\n' "\$2y\$12\$" 0 >htpasswd
export PROXY_PASSWORD=a-password CORP_LDAP_BIND_PASSWORD=a-password GITHUB_CLIENT_SECRET=a-secret

import kubeadm v1beta4.yaml
expect_text summary PROXY_PASSWORD token-auth-file
reaches_hosts --service-cluster-ip-range=10.96.0.0/12 --event-ttl=2h --quota-backend-bytes=4294967296 "maxPods: 60"

import kubeadm v1beta3.yaml
fill version 1.34.3 addresses '[192.0.2.11, "2001:db8::11"]' controlPlaneEndpoint api.example.com \
  audit.yaml audit.yaml '\.crt' copy.crt '\.key' copy.key ipvs nftables
reaches_hosts --secure-port=8443 --etcd-servers=https://192.0.2.31:2379 ImageVolume=true

import kubespray prod
expect_text summary REGISTRY_PASSWORD_MIRROR_EXAMPLE_COM upstream_dns_servers
REGISTRY_PASSWORD_MIRROR_EXAMPLE_COM=a-password reaches_hosts --service-cluster-ip-range=10.233.0.0/18 10.233.0.3 \
  --quota-backend-bytes=8589934592 --audit-log-maxage=90 "maxPods: 40"

import kubespray legacy/hosts.yaml
fill version 1.34.3 storea 192.0.2.11 storeb 192.0.2.12 storec 192.0.2.13
reaches_hosts --name=storeb "clusterDomain: edge.example.com"

import etcd-env etcd.env
fill version 1.34.3
reaches_hosts --election-timeout=5000 --heartbeat-interval=250 --auto-compaction-retention=8h --name=etcd3

import okd master-config.yaml
fill version 1.34.3 '\.crt' copy.crt '\.key' copy.key htpasswd htpasswd
reaches_hosts --secure-port=8443 --etcd-prefix=/kubernetes.io --audit-log-maxsize=500

import typhoon bootstrap.tfvars
reaches_hosts --service-cluster-ip-range=10.3.0.0/24 --service-account-issuer=https://id.example.com

import typhoon bare-metal/cluster.tf
fill version 1.34.3 anchor 192.0.2.11 buoy 192.0.2.21 crane 192.0.2.22 dock 192.0.2.23
reaches_hosts --service-cluster-ip-range=10.3.0.0/16 --name=anchor

import typhoon aws/cluster.tf
fill controller-1 10.0.0.11 controller-2 10.0.0.12 controller-3 10.0.0.13
reaches_hosts 10.20.0.0/14 --name=controller-3
expect_exit 0 "$slipway" render --format ignition --out typhoon
expect_json typhoon/boot/pools/gpu.ign '.ignition.version == "3.3.0"'

export DOCKERHUB_PASSWORD=a-password HCLOUD_TOKEN=a-token
import tf-kube-ignition cluster.tf
fill master-1 192.0.2.11 master-2 192.0.2.12 workers 20
reaches_hosts --secure-port=443 AlwaysPullImages ImageVolume=true https://mirror.example.com
expect_exit 0 "$slipway" render --format ignition --out ignition
expect_json ignition/boot/hosts/etcd-3.ign '.ignition.version == "3.3.0"'

import hcloud-k8s terraform.tfvars
reaches_hosts --service-cluster-ip-range=10.9.0.0/16 https://mirror.example.com

step "what cannot be read gives an error and no file"
printf 'kind: MasterConfig\nbindPassword: "hunter2\n' >broken.yaml
for arguments in "okd broken.yaml" "okd absent.yaml" "kubeadm ." "etcd-env copy.key" "puppet broken.yaml" okd; do
  status=0
  # shellcheck disable=SC2086 # They are several words.
  "$slipway" import $arguments >printed 2>>errors || status=$?
  expect_equal "the exit status and the output of $arguments" "$status $(cat printed)" "1 "
done
expect_text errors "broken.yaml:2:15: this quote is never closed" absent.yaml "there is no format 'puppet'"
expect_no_text errors hunter2
