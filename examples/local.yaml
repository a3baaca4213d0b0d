# A highly available cluster of five virtual machines on this computer.
apiVersion: slipway/v1
name: lab
kubernetes:
  version: 1.34.3
machines:
  provider: local
pools:
  control:
    roles: [control-plane, etcd]
    count: 3
  workers:
    roles: [worker]
    count: 2
