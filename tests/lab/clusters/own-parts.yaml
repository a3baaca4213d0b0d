# The user brings etcd, the pod network and the cloud controller.
apiVersion: slipway/v1
name: own
allowUnknown: [fieldOfTomorrow]
kubernetes:
  version: @version kubelet@
  cloudProvider: external
machines:
  provider: local
pools:
  all:
    roles: [control-plane, worker]
    hosts: [{name: all-1, address: 192.168.77.11}]
network: {plugin: none}
etcd:
  external:
    endpoints: ["https://192.168.77.1:2379"]
    ca: {file: ca.crt}
    certificate: {file: etcd-client.crt}
    key: {file: etcd-client.key}
apiServer:
  bindAddress: host
  tls: {minVersion: "1.3"}
kubelet:
  config: {fieldOfTomorrow: true}
pki:
  ca: {commonName: Own parts CA}
kubeProxy: {mode: iptables}
