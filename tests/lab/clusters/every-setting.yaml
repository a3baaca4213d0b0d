# Every setting away from its default, but for those in run-as-pod.yaml and own-parts.yaml.
# The scenario's second apply is without the lines that end in "# goes".
apiVersion: slipway/v1
name: every
id: e4v3r9y2s7t8
kubernetes:
  version: @version kubelet@
  featureGates: {ImageVolume: true}
artifacts:
  source: @artifacts@
  digests: {kubelet/amd64: "@sha256 kubelet@"}
machines:
  provider: local
  local: {network: [192.168.77.0/24, "fd00:77::/64"], memory: 3Gi}
pools:
  control:
    roles: [control-plane, etcd]
    hosts: [{name: control-1, address: [192.168.77.11, "fd00:77::11"]}]
    kubelet: {clusterDns: [169.254.20.10]}
  workers:
    roles: [worker]
    hosts:
      - name: workers-1
        address: [192.168.77.21, "fd00:77::21"]
        labels: {rack: one}
        disks: [{device: /dev/loop3, folder: /srv/host}]
    labels: {tier: general, site: pool}
    taints: ["tier=general:PreferNoSchedule"]
    files: [{path: /etc/lab/level, mode: "0640", content: "pool\n"}]
    units:
      - {name: pool.service, content: "[Service]\nExecStart=/bin/sleep infinity\n[Install]\nWantedBy=multi-user.target\n"}
    disks: [{device: /dev/loop2, folder: /srv/pool}]
    kubelet: {maxPods: 60, systemReserved: {memory: 96Mi}}
    containerd: {logLevel: error}
    os: {sysctls: {vm.max_map_count: 300000}, packages: [lab-pool]}
network:
  pods: [10.32.0.0/16, "fd00:32::/64"]
  services: [10.112.0.0/20, "fd00:112::/112"]
  nodePrefix: 25
  nodePrefixV6: 72
  encryption: wireguard
  mtu: 1380
  cniPluginsVersion: @version bridge@
  dnsDomain: lab.internal
  dnsAddress: 10.112.0.53
  dnsReplicas: 1
  nodePorts: 20000-22767
  externalIps: [198.51.100.0/24, "!198.51.100.0/28"]
apiServer:
  endpoint: api.lab.test
  names: [other.lab.test]
  port: 8443
  shutdownDelay: 3s
  virtualAddress: 192.168.77.100
  externalHostname: outside.lab.test
  corsOrigins: ["https://console.lab.test"]
  maxRequestsInflight: 500
  maxMutatingRequestsInflight: 250
  requestTimeout: 90s
  minWatchTimeout: 20m
  runtimeConfig: {networking.k8s.io/v1beta1: true}
  etcdPrefix: /lab
  notReadyToleration: 200s
  unreachableToleration: 210s
  extraArgs: {event-ttl: 2h}
  tls: {cipherSuites: [TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256]}
  namedCertificates: [{names: [public.lab.test], certificate: {file: public.crt}, key: {file: public.key}}]
  serviceAccount:
    issuer: https://id.lab.test
    acceptedIssuers: [https://old-id.lab.test]
    audiences: [vault]
  audit:
    logPath: /var/log/kubernetes/audit.log
    maxAgeDays: 7
    maxBackups: 2
    maxSize: 20Mi
    policy:
      rules: [{level: Request, verbs: [create], namespaces: [default], resources: [{group: "", resources: [configmaps]}]}]
    webhook: {url: "https://192.168.77.1:9442/events", ca: {file: ca.crt}, token: {env: AUDIT_TOKEN}, mode: blocking}
  admission:
    enable: [ExtendedResourceToleration]
    disable: [DefaultStorageClass]
    config:
      PodSecurity:
        apiVersion: pod-security.admission.config.k8s.io/v1
        kind: PodSecurityConfiguration
        defaults: {warn: baseline}
  aggregation:
    directRouting: true
    clientCa: {file: proxy-ca.crt}
    allowedNames: [auth-proxy]
    usernameHeaders: [X-Forwarded-User]
    groupHeaders: [X-Forwarded-Groups]
    extraHeaderPrefixes: [X-Forwarded-Extra-]
  oidc:
    - issuer: https://corp.lab.test:9443
      discoveryUrl: https://192.168.77.1:9443/.well-known/openid-configuration
      audiences: [kubectl, dashboard]
      ca: {file: ca.crt}
      usernameClaim: nickname
      usernamePrefix: "corp:"
      groupsClaim: roles
      groupsPrefix: "role:"
      requiredClaims: {tenant: lab}
    # Only the proxy knows this name.
    - {issuer: "https://login.lab.test:9444", audiences: [kubectl], ca: {file: ca.crt}}
controllerManager:
  controllers: ["*", -ttl-controller]
  qps: 40
  burst: 60
  contentType: application/json
  dynamicProvisioning: false
  extraArgs: {terminated-pod-gc-threshold: 1000}
scheduler:
  qps: 70
  burst: 140
  extraArgs: {v: 1}
  config: {percentageOfNodesToScore: 50}
etcd:
  version: @version etcd@
  quotaBackendBytes: 1Gi
  heartbeatInterval: 300ms
  electionTimeout: 3s
  compactionRetention: 2h
  snapshotCount: 20000
  maxSnapshots: 3
  maxWals: 4
  maxRequestBytes: 4Mi
  logLevel: warn
  metrics: extensive
  metricsPort: 2383
  metricsUrls: ["http://0.0.0.0:2382"]
  clientAuth: false
  peerAuth: false
  cipherSuites: [TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256]
  initialCorruptCheck: true
  corruptCheckInterval: 4h
  watchProgressInterval: 5s
  dataDir: /srv/etcd
  dataDisk: /dev/loop0
  extraEnv: {GOMAXPROCS: 2}
  extraArgs: {max-txn-ops: 256}
  tracing: {enabled: true, address: "127.0.0.1:4318", serviceName: lab-etcd, samplesPerMillion: 1}
nodes:
  labels: {site: lab}
  taints: ["site=lab:PreferNoSchedule"]
  drainTimeout: 1m
kubelet:
  maxPods: 100
  resolvConf: /etc/resolv.upstream.conf
  systemReserved: {cpu: 50m, memory: 64Mi}
  kubeReserved: {memory: 128Mi}
  evictionHard: {memory.available: 50Mi}
  evictionSoft: {memory.available: 80Mi}
  evictionSoftGracePeriod: 2m
  featureGates: {KubeletCrashLoopBackOffMax: true}
  port: 11250
  extraArgs: {v: 1}
  config: {containerLogMaxSize: 20Mi}
kubeProxy:
  extraArgs: {v: 1}
  config: {configSyncPeriod: 10m}
containerd:
  version: @version containerd@
  runcVersion: @version runc@
  logLevel: warn
  mirrors: [{registry: images.lab.test, url: "https://192.168.77.1:5000", ca: {file: ca.crt}}]
  credentials: [{host: "192.168.77.1:5000", username: puller, password: {file: registry-password}}]
proxy:
  http: http://192.168.77.1:3128
  https: http://192.168.77.1:3128
  noProxy: [192.168.77.1]
  username: cluster
  password: {env: PROXY_PASSWORD}
os:
  sysctls:
    vm.max_map_count: 262144
    vm.swappiness: 33 # goes
  modules: [loop]
  packages:
    - lab-stays
    - lab-goes # goes
  files:
    - {path: /etc/apt/sources.list, content: "deb [trusted=yes] http://packages.lab.test/ ./\n"}
    - {path: /etc/lab/level, mode: "0600", content: {file: level}}
    - {path: /etc/issue, content: "Managed by Slipway\n"} # goes
  units:
    - {name: stays.service, content: "[Service]\nExecStart=/bin/sleep infinity\n[Install]\nWantedBy=multi-user.target\n"}
    - {name: goes.service, content: "[Service]\nExecStart=/bin/sleep 1d\n[Install]\nWantedBy=multi-user.target\n"} # goes
  disks: [{device: /dev/loop1, folder: /srv/kept}]
  nodeExporter: {enabled: true, version: @version node_exporter@, port: 9101, extraArgs: {collector.processes: true}} # goes
