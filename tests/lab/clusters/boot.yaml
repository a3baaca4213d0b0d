# Machines that boot into a cluster from Ignition configs, on a stand-in for GCE's metadata service.
apiVersion: slipway/v1
name: boot
kubernetes:
  version: @version kubelet@
machines:
  provider: boot
  ssh: {configFile: ssh_config}
  boot:
    agentUrl: http://192.168.77.1:8000/slipway
    cloud: gce
    metadataUrl: http://192.168.77.1:8000/cgi-bin/metadata
    forgetAfter: 1m
artifacts:
  source: http://192.168.77.1:8000/artifacts
os:
  family: flatcar
  flatcar: {updateEngine: disabled, locksmithd: enabled, staggerEtcd: false, metadataSshKeys: true}
kubelet:
  credentialProviderDir: /opt/providers
  credentialProviders:
    - {name: logins, matchImages: [private.test], args: [for-all], env: {WHO: all}, cacheFor: 1m}
pools:
  ca:
    roles: [ca]
    hosts: [{name: ca-1, address: 192.168.77.5}]
  etcd:
    roles: [etcd]
    hosts: [{name: etcd-1, address: 192.168.77.6}]
  control:
    roles: [control-plane]
    hosts: [{name: control-1, address: 192.168.77.11}]
    files: [&provider {path: /opt/providers/logins, mode: "0755", content: "#!/bin/sh\necho \"$1 $WHO\" >/run/asked\n"}]
  workers:
    roles: [worker]
    maxCount: 1
    allowedRanges: [192.168.77.16/28]
    tokenGeneration: 2
    os: {family: flatcar}
    files: [*provider]
    kubelet:
      credentialProviderDir: /opt/providers
      credentialProviders:
        - {name: logins, matchImages: [private.test], args: [for-workers], env: {WHO: worker}, cacheFor: 2m}
