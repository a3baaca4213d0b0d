# The keys of provider hetzner that examples/hetzner.yaml leaves at their defaults.
apiVersion: slipway/v1
name: options
machines:
  provider: hetzner
  ssh: {identityFile: id_ed25519, configFile: ssh_config, jumpHost: bastion}
  hetzner:
    sshKeys: [mykey]
    image: debian-12
    domain: k8s.example.com
    network:
      existing: shared
      range: 10.16.0.0/14
      zone: eu-central
      subnets: {control: 10.16.20.0/24, workers: 10.16.21.0/24, apiLoadBalancers: 10.16.22.0/24, ingressLoadBalancers: 10.16.23.0/24}
    firewall:
      ssh: [198.51.100.0/24]
      api: [198.51.100.1/32]
      rules: [{protocol: udp, ports: 30000-32767, from: [198.51.100.0/24]}]
    existingPlacementGroup: spread
    hostsUseLoadBalancer: true
    apiLoadBalancers:
      - {name: inside, type: lb21, location: nbg1, public: false}
      - {name: outside, location: hel1}
    ingressLoadBalancers:
      - {name: web, type: lb21, location: nbg1}
      - {name: intranet, location: nbg1, public: false}
pools:
  control:
    roles: [control-plane, etcd]
    publicAddress: false
    hosts: [{name: control-1, type: cpx22, location: nbg1}]
  workers:
    roles: [worker]
    count: 2
    type: cpx22
    locations: [fsn1, nbg1]
    volumes: [{name: data, size: 10Gi, folder: /data}]
network: {pods: 10.18.0.0/15, services: 10.17.0.0/16, routing: direct}
