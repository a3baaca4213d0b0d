# shellcheck shell=bash
# Creation is killed while machines boot, while programs are sent and while etcd forms. The next apply finishes it.

no_cluster
kill_apply_at 'create-machine: done'
kill_apply_at 'issue-certificates: done'
id=$(cluster_id control-1)
kill_apply_at 'form-etcd etcd: done'

finish_creation "$id"
expect_equal "etcd's voters" "$(etcdctl_on control-1 'member list' | grep -c 'started.*false$')" 3
expect_traffic "${WORKERS[@]}"
for host in "${HOSTS[@]}"; do
  expect_equal "half-written files on $host" "$(on "$host" 'find /opt/slipway /var/lib/slipway -name ".*"')" ""
done
