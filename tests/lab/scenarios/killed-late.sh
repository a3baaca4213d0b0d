# shellcheck shell=bash
# An apply that is killed while the API servers start is finished by the next, as the same cluster.

no_cluster
kill_apply_at 'install kube-apiserver: started'
id=$(cluster_id control-1)
keys=$(on control-1 'sha256sum /var/lib/slipway/values.json')
etcd=$(service_runs "${CONTROL[@]}" | grep etcd.service)

finish_creation "$id"
for host in "${CONTROL[@]}"; do
  expect_equal "the keys on $host" "$(on "$host" 'sha256sum /var/lib/slipway/values.json')" "$keys"
done
expect_equal "etcd's processes" "$(service_runs "${CONTROL[@]}" | grep etcd.service)" "$etcd"
