# `slipway explain KEY` documents any setting, and `slipway apply` builds the cluster.
apiVersion: slipway/v1
name: kept
id: k3e7p2t9f4x8 # Ties this file to one cluster. Give a copy of the file another.
kubernetes:
  version: 1.36.4
machines:
  provider: local
pools:
  control:
    roles: [control-plane, etcd]
    count: 3 # With 3, the cluster survives the loss of one. 1 is enough to try things out.
  workers:
    roles: [worker]
    count: 2
backup: # They stay on the control-plane hosts until you add `s3`.
  recipients: [age1gh4t984pdfjud6pvu33knhtfjy2h9qz2cp4vqlmhh9ncyyg5pvqqvwmzxe]
