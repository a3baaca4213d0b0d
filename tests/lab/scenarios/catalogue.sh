# shellcheck shell=bash
# What add-ons of the catalogue need of Slipway and of the hosts, with charts of our own in the place of theirs.

source "$ROOT/tests/lab/lib/images.sh"

write_file() {
  cat >cluster.yaml <<YAML
apiVersion: slipway/v1
name: lab
machines: {provider: local}
pools:
  all: {roles: [control-plane, etcd, worker], count: 1}
network: {plugin: flannel, mtu: 1300}
addons:
  flannel: {chart: $FIXTURES/catalogue/flannel}
  $1
YAML
}

# One apply goes from nothing to a Ready node and DNS, which only the chart can give.
part_network() {
  no_cluster
  write_file ""
  bring_up
  nodes_ready 1
  expect_traffic all-1 all-1
  expect_equal "a pod's MTU" "$(kubectl exec deployment/left -- cat /sys/class/net/eth0/mtu)" 1300
  expect_no_changes
  sed 's/mtu: 1300/&, encryption: wireguard/' cluster.yaml >other.yaml
  expect_exit 1 slipway plan -f other.yaml
  expect_text output "flannel would leave the old routes"
}

part_registry() {
  local folder=/etc/containerd/certs.d/docker-registry.registry.svc:5000
  load_program "$(debian_package docker-registry)/usr/bin/docker-registry" all-1
  write_file "registry: {chart: $FIXTURES/catalogue/registry}"
  slipway apply --yes
  wait_for 90 on all-1 "sudo /opt/slipway/bin/ctr -n k8s.io images push --plain-http 10.96.0.5:5000/shop:1 $IMAGE"
  kubectl run pulled --image docker-registry.registry.svc:5000/shop:1 --image-pull-policy Always --restart Never -- true
  kubectl wait pod/pulled --for jsonpath='{.status.phase}=Succeeded' --timeout 180s
  on all-1 "test -f $folder/hosts.toml"
  write_file ""
  slipway apply --yes
  on all-1 "test ! -e $folder/hosts.toml"
}

resolves_at() { kubectl exec deployment/left -- nslookup kubernetes.default.svc.cluster.local "$1" | grep -F 10.96.0.1; }

# Their programs cannot be had, so only the objects that Slipway adds meet the cluster.
part_objects() {
  slipway render -f "$ROOT/src/render/addons/testdata/ipv6.yaml" --out rendered
  kubectl apply --server-side --dry-run=server --validate=strict -f rendered/addons/gcpCcm/objects.yaml
  kubectl apply --server-side -f rendered/addons/nodeLocalDns/objects.yaml
  wait_for 90 resolves_at "$(kubectl -n kube-system get service kube-dns-upstream -o 'jsonpath={.spec.clusterIP}')"
}

vital_parts network
parts registry objects
slipway destroy --yes
