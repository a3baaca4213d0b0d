# Three control-plane hosts behind a load balancer, and a worker with a GPU.
---
apiVersion: kubeadm.k8s.io/v1beta4
kind: InitConfiguration
bootstrapTokens:
  - token: "k3pq7z.hunter2hunter2ab"
    ttl: 24h0m0s
    groups: [system:bootstrappers:kubeadm:default-node-token]
certificateKey: feedc0de000000000000000000000000000000000000000000000000feedc0de
localAPIEndpoint: {advertiseAddress: 192.0.2.11, bindPort: 6443}
nodeRegistration:
  name: CP-1
  criSocket: unix:///run/containerd/containerd.sock
  taints:
    - {key: node-role.kubernetes.io/control-plane, effect: NoSchedule}
---
apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
clusterName: shop
kubernetesVersion: v1.34.3
controlPlaneEndpoint: "api.example.com:443"
imageRepository: registry.example.com/k8s
encryptionAlgorithm: ECDSA-P256
networking:
  podSubnet: 10.32.0.0/14   # Agreed with the network team.
  dnsDomain: shop.internal
apiServer:
  certSANs:
  - api.example.com
  - 192.0.2.10
  extraArgs:
    - name: event-ttl
      value: 2h
    - {name: audit-log-path, value: /var/log/kubernetes/audit.log}
    - {name: audit-log-maxsize, value: "200"}
    - {name: enable-admission-plugins, value: "NodeRestriction,AlwaysPullImages,PodSecurityPolicy"}
    - {name: oidc-issuer-url, value: "https://login.example.com"}
    - {name: oidc-client-id, value: kubernetes}
    - {name: oidc-groups-claim, value: roles}
    - {name: token-auth-file, value: /etc/kubernetes/tokens.csv}
    - {name: insecure-port, value: "0"}
  extraEnvs:
    - {name: HTTPS_PROXY, value: "http://egress:hunter2@proxy.example.com:3128"}
  extraVolumes:
    - name: audit
      hostPath: /var/log/kubernetes
      mountPath: /var/log/kubernetes
controllerManager:
  extraArgs:
    - {name: node-cidr-mask-size, value: "23"}
    - {name: bind-address, value: 0.0.0.0}
scheduler: {}
etcd:
  local:
    dataDir: /data/etcd
    imageTag: 3.5.16-0
    extraArgs:
      - {name: quota-backend-bytes, value: "4294967296"}
      - {name: listen-metrics-urls, value: "http://0.0.0.0:2381"}
    extraEnvs:
      - {name: GOMAXPROCS, value: "4"}
      - {name: BACKUP_PASSWORD, value: hunter2}
---
apiVersion: kubeadm.k8s.io/v1beta4
kind: JoinConfiguration
discovery:
  bootstrapToken:
    apiServerEndpoint: api.example.com:443
    token: k3pq7z.hunter2hunter2ab
    unsafeSkipCAVerification: yes
controlPlane:
  localAPIEndpoint: {advertiseAddress: 192.0.2.12}
  certificateKey: feedc0de000000000000000000000000000000000000000000000000feedc0de
nodeRegistration: {name: cp-2}
---
apiVersion: kubeadm.k8s.io/v1beta4
kind: JoinConfiguration
discovery:
  file: {kubeConfigPath: "https://files.example.com/discovery.conf"}
controlPlane:
  localAPIEndpoint: {advertiseAddress: 192.0.2.13}
nodeRegistration: {name: cp-3}
--- # The only worker so far.
apiVersion: kubeadm.k8s.io/v1beta4
kind: JoinConfiguration
discovery:
  file: {kubeConfigPath: "https://files.example.com/discovery.conf"}
nodeRegistration:
  name: gpu-1
  taints: [{key: dedicated, value: gpu, effect: NoSchedule}]
  kubeletExtraArgs:
    - {name: node-ip, value: 192.0.2.21}
    - {name: node-labels, value: "driver=1.10,tier=gpu"}
    - {name: max-pods, value: "60"}
---
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
cgroupDriver: systemd
maxPods: 200
serializeImagePulls: no
evictionHard:
  memory.available: 200Mi
logging: {verbosity: 2, flushFrequency: 0}
---
apiVersion: kubeproxy.config.k8s.io/v1alpha1
kind: KubeProxyConfiguration
mode: nftables
conntrack: {maxPerCore: 0, min: null}
---
