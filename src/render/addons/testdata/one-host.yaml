# Tainted, and with both IP families.
apiVersion: slipway/v1
name: one
kubernetes: {version: 1.33.4, cloudProvider: external}
machines: {provider: ssh}
pools:
  all: {roles: [control-plane, etcd], hosts: [{name: a, address: [192.0.2.1, "2001:db8::1"]}]}
network:
  pods: [10.32.0.0/14, "fd00:10::/56"]
  services: [172.20.0.0/20, "fd00:20::/112"]
  dnsDomain: prod.internal
  plugin: calico
  mtu: 1380
addons:
  awsCcm: {cloudConfig: "[Global]\nZone=eu-west-1a\n"}
  traefik: {expose: loadBalancer, proxyProtocolFrom: [192.0.2.16/28]}
  ingressNginx: {proxyProtocolFrom: [192.0.2.16/28]}
  metallb: {addresses: [192.0.2.128/28]}
  certManager: true
  metricsServer: true
  reloader: true
  nodeLocalDns: true
  hcloudCsi: true
  cephRbd:
    ceph: {clusterId: one, monitors: ["192.0.2.41:6789"], store: blocks, user: csi, key: {env: CEPH_KEY}}
  cephFs: true
  cephClient: true
  localVolumes: true
  registry: true
