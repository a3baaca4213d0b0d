# Flatcar machines that something else creates, from the configs of `slipway render --format ignition --out DIR`.
apiVersion: slipway/v1
name: edge
kubernetes:
  version: 1.34.3
machines:
  provider: boot
  boot:
    agentUrl: https://files.example.com/slipway-1
  ssh: {user: core}
os:
  family: flatcar
  flatcar: {metadataSshKeys: true} # So that the cloud's SSH keys can log in.
pools:
  ca:
    roles: [ca]
    hosts:
      - {name: ca-1, address: 192.0.2.5}
  etcd:
    roles: [etcd]
    hosts:
      - {name: etcd-1, address: 192.0.2.6}
      - {name: etcd-2, address: 192.0.2.7}
      - {name: etcd-3, address: 192.0.2.8}
  control:
    roles: [control-plane]
    hosts:
      - {name: cp-1, address: 192.0.2.11}
      - {name: cp-2, address: 192.0.2.12}
  workers:
    roles: [worker]
    maxCount: 50
    allowedRanges: [192.0.2.0/24]
apiServer:
  endpoint: api.edge.example.com
