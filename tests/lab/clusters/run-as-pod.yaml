# etcd and the control plane as static pods, from a registry that wants a password.
apiVersion: slipway/v1
name: pods
kubernetes:
  version: @version kubelet@
artifacts:
  imagePattern: "192.168.77.1:5000/k8s/{name}:{tag}"
  images: {pause: "slipway.test/pause:1.0.0", coredns: "192.168.77.1:5000/dns/coredns:lab"}
  imagePullPolicy: Always
machines:
  provider: local
  local: {memory: 3Gi}
pools:
  all: {roles: [control-plane, etcd, worker], count: 1}
network: {routing: direct, dnsReplicas: 1}
containerd:
  mirrors: [{registry: "192.168.77.1:5000", url: "https://192.168.77.1:5000", skipVerify: true}]
  credentials: [{host: "192.168.77.1:5000", username: puller, password: {file: registry-password}}]
etcd: {runAs: pod}
apiServer:
  runAs: pod
  audit: {logPath: /var/log/kubernetes/audit.log, format: legacy, policyFile: {file: audit-policy.yaml}}
controllerManager: {runAs: pod}
scheduler: {runAs: pod}
