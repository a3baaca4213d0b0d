apiVersion: kubeadm.k8s.io/v1beta3
kind: ClusterConfiguration
kubernetesVersion: 1.27.4
controlPlaneEndpoint: "${API_HOST}:6443"
networking:
    serviceSubnet: 10.112.0.0/16,fd00:20::/108
    podSubnet: 10.32.0.0/14,fd00:10::/56
apiServer:
    timeoutForControlPlane: 4m0s
    extraArgs:
        audit-log-path: /var/log/audit/kube.log
        audit-policy-file: /etc/kubernetes/audit.yaml
        encryption-provider-config: /etc/kubernetes/enc.yaml
        feature-gates: ImageVolume=true,TTLAfterFinished=true
        profiling: false
        v: 2
etcd:
    external:
        endpoints:
        - https://192.0.2.31:2379
        - https://192.0.2.32:2379
        caFile: /etc/etcd/ca.crt
        certFile: /etc/etcd/client.crt
        keyFile: /etc/etcd/client.key
dns: {}
netwroking: {podSubnet: 10.0.0.0/8}
---
kind: InitConfiguration
apiVersion: kubeadm.k8s.io/v1beta3
localAPIEndpoint:
    bindPort: 8443
nodeRegistration:
    criSocket: /var/run/crio/crio.sock
    taints: []
    kubeletExtraArgs:
        cloud-provider: external
skipPhases: [addon/kube-proxy]
---
kind: KubeProxyConfiguration
apiVersion: kubeproxy.config.k8s.io/v1alpha1
mode: ipvs
ipvs: {strictARP: true}
