apiVersion: slipway/v1
name: six
kubernetes: {version: 1.34.3, cloudProvider: external}
machines: {provider: ssh}
pools:
  control: {roles: [control-plane, etcd], hosts: [{name: a, address: "2001:db8::1"}]}
  workers: {roles: [worker], hosts: [{name: b, address: "2001:db8::2"}, {name: c, address: "2001:db8::3"}]}
network: {pods: "fd00:10::/56", services: "fd00:20::/112", plugin: flannel, mtu: 1380}
controllerManager: {dynamicProvisioning: false}
addons:
  gcpCcm: {cloudConfig: "[global]\nproject-id = example\n"}
  ingressNginx: true
  certManager: true
  nodeLocalDns: true
  hcloudCsi: true
  localVolumes: {folder: /srv/volumes}
  registry: {namespace: default}
