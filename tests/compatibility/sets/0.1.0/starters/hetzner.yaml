# `slipway explain KEY` documents any setting, and `slipway apply` builds the cluster.
apiVersion: slipway/v1
name: kept
id: k3e7p2t9f4x8 # Ties this file to one cluster. Give a copy of the file another.
kubernetes:
  version: 1.36.4
machines:
  provider: hetzner
  hetzner: # The API token comes from HCLOUD_TOKEN.
    sshKeys: [mykey] # Replace this with the name of your key in the project.
    apiLoadBalancers:
      - {name: main, location: nbg1}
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
    locations: [nbg1, fsn1]
network:
  pods: 10.10.0.0/15
  services: 10.9.0.0/16
backup: # They stay on the control-plane hosts until you add `s3`.
  recipients: [age1gh4t984pdfjud6pvu33knhtfjy2h9qz2cp4vqlmhh9ncyyg5pvqqvwmzxe]
