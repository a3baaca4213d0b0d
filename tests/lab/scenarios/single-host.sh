# shellcheck shell=bash
# From `init` to one host that does everything, on both IP families, and then grown by a worker.

no_cluster
rm cluster.yaml
slipway init --name single
slipway validate
{
  sed '/^machines:/,$d' cluster.yaml
  cat <<YAML
machines:
  provider: local
  local: {network: ["fd00:77::/64", 192.168.77.0/24]}
network:
  pods: ["fd00:10::/56", 10.244.0.0/16]
  services: ["fd00:20::/112", 10.96.0.0/16]
pools:
  all: {roles: [control-plane, etcd, worker], count: 1}
YAML
} >edited.yaml
mv edited.yaml cluster.yaml
bring_up
nodes_ready 1
expect_equal "the cluster's ID" "$(cluster_id all-1)" "$(sed -n 's/^id: "\?\([a-z0-9-]*\).*/\1/p' cluster.yaml)"

step "a saved plan adds a worker, and is refused once it is stale"
runs=$(service_runs all-1)
echo '  more: {roles: [worker], count: 1}' >>cluster.yaml
slipway plan --out saved.json --max-impact live
slipway apply saved.json
expect_exit 1 slipway apply saved.json
expect_text output "plan again"
nodes_ready 2
expect_equal "processes on the first host" "$(service_runs all-1)" "$runs"

expect_traffic all-1 more-1
read -r v6 v4 <<<"$(kubectl get service right -o 'jsonpath={.spec.clusterIPs[*]}')"
fetches left right "http://[$v6]/"
fetches left right "http://$v4/"
expect_converged
slipway destroy --yes
