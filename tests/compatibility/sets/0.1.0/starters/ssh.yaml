# `slipway explain KEY` documents any setting, and `slipway apply` builds the cluster.
apiVersion: slipway/v1
name: kept
id: k3e7p2t9f4x8 # Ties this file to one cluster. Give a copy of the file another.
kubernetes:
  version: 1.36.4
machines:
  provider: ssh
  # Your ssh config, agent and known hosts apply. The login is root or may use sudo.
  # ssh:
  #   user: admin
pools:
  # Replace these addresses with your hosts'.
  control:
    roles: [control-plane, etcd]
    hosts:
      - {name: cp-1, address: 192.0.2.11}
      - {name: cp-2, address: 192.0.2.12}
      - {name: cp-3, address: 192.0.2.13}
  workers:
    roles: [worker]
    hosts:
      - {name: worker-1, address: 192.0.2.21}
      - {name: worker-2, address: 192.0.2.22}
backup: # They stay on the control-plane hosts until you add `s3`.
  recipients: [age1gh4t984pdfjud6pvu33knhtfjy2h9qz2cp4vqlmhh9ncyyg5pvqqvwmzxe]
