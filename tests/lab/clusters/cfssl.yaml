# A cfssl server signs for Kubernetes.
apiVersion: slipway/v1
name: cfssl
kubernetes:
  version: @version kubelet@
machines:
  provider: local
pki:
  keyAlgorithm: rsa2048
  ca:
    certificate: {file: signing.crt}
  cfssl:
    url: https://192.168.77.1:8888
    serverCa: {file: ca.crt}
    authKey: {env: CFSSL_AUTH_KEY}
    label: default
    profile: cluster
    userProfile: people
pools:
  all:
    roles: [control-plane, etcd, worker]
    hosts: [{name: all-1, address: 192.168.77.11}]
