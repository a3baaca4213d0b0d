apiVersion: slipway/v1
name: cloud
kubernetes: {version: 1.34.3, cloudProvider: external}
machines:
  provider: hetzner
  hetzner:
    sshKeys: [mine]
    ingressLoadBalancers: [{name: web, location: nbg1, public: false}]
pools:
  control: {roles: [control-plane, etcd], count: 3, type: cpx22, locations: [nbg1]}
  workers: {roles: [worker], count: 3, type: cpx32, locations: [nbg1]}
network: {pods: 10.10.0.0/15, services: 10.9.0.0/16, plugin: cilium, routing: direct, encryption: wireguard}
addons:
  hcloudCcm: {token: {env: CLUSTER_TOKEN}}
  hcloudCsi: true
  traefik: true
  ingressNginx: {expose: loadBalancer}
  certManager: {acme: {email: ops@example.com}}
  cephFs:
    ceph: {clusterId: one, monitors: ["192.0.2.41:6789"], store: shared, user: csi, key: {env: CEPH_KEY}}
  registry: true
