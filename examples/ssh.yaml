# A highly available cluster on five hosts of your own, reached over SSH.
apiVersion: slipway/v1
name: prod
kubernetes:
  version: 1.34.3
machines:
  provider: ssh
  ssh:
    user: admin
pools:
  control:
    roles: [control-plane, etcd]
    hosts:
      - {name: cp-1, address: 192.0.2.11}
      - {name: cp-2, address: 192.0.2.12}
      - {name: cp-3, address: 192.0.2.13}
  workers:
    roles: [worker]
    labels:
      tier: general
    hosts:
      - {name: worker-1, address: 192.0.2.21}
      - {name: worker-2, address: 192.0.2.22}
network:
  pods: 10.244.0.0/16
  services: 10.96.0.0/16
  nodePrefix: 24
  plugin: builtin
  routing: vxlan
apiServer:
  endpoint: api.example.com
  names: [kubernetes.example.com]
  extraArgs:
    event-ttl: 2h
etcd:
  version: 3.5.16
  quotaBackendBytes: 4Gi
kubelet:
  maxPods: 110
