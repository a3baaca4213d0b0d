# The user's intermediate CA, on a host of its own with a data disk.
apiVersion: slipway/v1
name: own-ca
kubernetes:
  version: @version kubelet@
machines:
  provider: local
pki:
  leafLifetime: 72h
  keyAlgorithm: p384
  metricsPort: 9449
  renewal: {interval: 6h, jitter: 10m}
  ca:
    certificate: {file: chain.crt}
    key: {file: issuing.key}
    lifetime: 17520h
  signer: {dataDisk: /dev/loop0}
access:
  user: admin
  admins: {unused: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8g}
  observers: {unused: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAICAfHh0cGxoZGBcWFRQTEhEQDw4NDAsKCQgHBgUEAwIB}
pools:
  ca:
    roles: [ca]
    hosts: [{name: ca-1, address: 192.168.77.5}]
  all:
    roles: [control-plane, etcd, worker]
    hosts: [{name: all-1, address: 192.168.77.11}]
  workers:
    roles: [worker]
    hosts: [{name: workers-1, address: 192.168.77.21}]
