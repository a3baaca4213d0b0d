# Servers, a network and load balancers on Hetzner Cloud. The API token comes from HCLOUD_TOKEN.
apiVersion: slipway/v1
name: cloud
kubernetes:
  version: 1.34.3
machines:
  provider: hetzner
  hetzner:
    sshKeys: [mykey] # The name of your key in the project.
    image: debian-13
    network:
      range: 10.8.0.0/14
    placementGroups: true
    apiLoadBalancers:
      - {name: nbg, type: lb11, location: nbg1}
    ingressLoadBalancers:
      - {name: web, type: lb11, location: nbg1}
pools:
  control:
    roles: [control-plane, etcd]
    count: 3
    type: cpx22
    locations: [nbg1, fsn1, hel1]
  workers:
    roles: [worker]
    count: 2
    type: cpx32
    locations: [nbg1, fsn1, hel1]
network:
  pods: 10.10.0.0/15
  services: 10.9.0.0/16
