# shellcheck shell=bash
# Cluster files with many listed hosts.

# address_of NUMBER: that host's address, in 10.0.0.0/16. Hosts are counted from 0.
address_of() { echo "10.0.$(($1 / 250 + 1)).$(($1 % 250 + 1))"; }

# listed_hosts PREFIX FIRST END: every tenth has labels of its own.
listed_hosts() {
  local number
  echo "    hosts:"
  for ((number = $2; number < $3; number++)); do
    printf '      - name: %s-%d\n        address: ' "$1" "$number"
    address_of "$number"
    ((number % 10)) || echo "        labels: {example.com/rack: r$((number / 40)), example.com/asset: a$number}"
  done
}

# large_file COUNT: a control plane of three, and the rest in four pools of workers.
large_file() {
  local count=$1
  cat <<YAML
apiVersion: slipway/v1
name: large
kubernetes:
  version: 1.34.3
machines:
  provider: ssh
network:
  pods: 10.128.0.0/10
  services: 10.96.0.0/16
  plugin: builtin
  routing: vxlan
apiServer:
  endpoint: api.example.com
etcd:
  version: 3.5.16
  quotaBackendBytes: 8Gi
kubelet:
  maxPods: 110
  systemReserved: {cpu: 200m, memory: 512Mi}
os:
  sysctls: {fs.inotify.max_user_instances: "1024"}
pools:
  control:
    roles: [control-plane, etcd]
$(listed_hosts control 0 3)
  general:
    roles: [worker]
    labels: {tier: general}
$(listed_hosts general 3 $((count / 2)))
  batch:
    roles: [worker]
    labels: {tier: batch}
    taints: ["batch=true:PreferNoSchedule"]
    kubelet:
      evictionHard: {memory.available: 1Gi}
$(listed_hosts batch $((count / 2)) $((count * 8 / 10)))
  memory:
    roles: [worker]
    labels: {tier: memory}
    os:
      sysctls: {vm.max_map_count: "262144"}
$(listed_hosts memory $((count * 8 / 10)) $((count * 9 / 10)))
  storage:
    roles: [worker]
    labels: {tier: storage}
    taints: ["storage=true:NoSchedule"]
    files:
      - {path: /etc/modprobe.d/storage.conf, content: "options nvme_core io_timeout=255\n"}
$(listed_hosts storage $((count * 9 / 10)) "$count")
YAML
}
