# The scenario's chart repository and registry are on this computer's loopback, which no machine can reach.
apiVersion: slipway/v1
name: lab
artifacts: {helmVersion: "@version helm@"}
machines:
  provider: local
  local: {memory: 2Gi}
pools:
  control: {roles: [control-plane, etcd], count: 1}
  workers: {roles: [worker], count: 1}
network: {routing: direct, dnsReplicas: 1}
containerd:
  mirrors: [{registry: "127.0.0.1:15000", url: "https://127.0.0.1:15000", ca: {file: ca.crt}}]
  credentials: [{host: "127.0.0.1:15000", username: puller, password: {file: registry-password}}]
addons:
  web:
    chart: web
    repository: http://127.0.0.1:15080/stable
    version: 1.0.0
    namespace: shop
    timeout: 5m
    values: {page: first page, volume: true}
    secretValues: [{key: password, value: {file: web-password}}]
  gadgets:
    needs: web
    namespace: shop
    manifests: [{file: gadgets.yaml}]
  earlier: {enabled: false, purge: true}
