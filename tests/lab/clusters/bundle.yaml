# The scenario fills in where its servers listen, and the digest of CoreDNS's index.
apiVersion: slipway/v1
name: offline
artifacts:
  source: "http://@downloads@"
  images:
    coredns: "@registry@/dns/coredns:lab@@digest@"
    kube-scheduler: "@registry@/k8s/kube-scheduler:lab"
machines:
  provider: local
  local: {memory: 2Gi}
pools:
  control: {roles: [control-plane, etcd], count: 1}
  workers: {roles: [worker], count: 1}
network: {routing: direct, dnsReplicas: 1}
containerd:
  mirrors: [{registry: "@registry@", url: "https://@registry@", ca: {file: ca.crt}}]
  credentials: [{host: "@registry@", username: puller, password: {file: registry-password}}]
scheduler: {runAs: pod}
