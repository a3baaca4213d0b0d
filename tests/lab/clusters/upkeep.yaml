# The example cluster, with backups in a bucket and all else that its hosts do by themselves.
apiVersion: slipway/v1
name: lab
kubernetes:
  version: 1.34.3
machines:
  provider: local
pools:
  control:
    roles: [control-plane, etcd]
    count: 3
  workers:
    roles: [worker]
    count: 2
    kubernetes: {version: 1.34.3}
upgrade: {maxUnavailable: 50%, pauseAfterFirstHost: 10s, pauseAfterFirstPool: 10s}
os:
  updates: {reboot: true, window: "00:00-23:59"}
etcd:
  defrag: {enabled: false, window: "Sun 02:00-04:00", leastGain: 64Mi}
backup:
  recipients: [age1ql3z7hjy54pw3hyww5ayyfg7zqgvc7w3j2elw8zmrj2kg5sfn9aqmcac8p]
  interval: 1h
  keep: 2
  folder: /srv/backups
  s3:
    bucket: backups
    endpoint: https://192.168.77.1:8333
    region: eu-central-1
    prefix: clusters/lab
    accessKey: {env: SLIPWAY_TEST_S3_USER}
    secretKey: {env: SLIPWAY_TEST_S3_KEY}
    ca: {env: SLIPWAY_TEST_S3_CA}
