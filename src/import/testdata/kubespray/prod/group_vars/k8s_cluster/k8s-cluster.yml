---
kube_version: v1.34.3
kube_network_plugin: cilium
cilium_encryption_enabled: yes
cilium_encryption_type: wireguard
calico_pool_blocksize: 26
kube_pods_subnet: 10.64.0.0/16
kube_proxy_mode: iptables
kube_proxy_metrics_bind_address: 0.0.0.0:10249
kubelet_max_pods: 200
kubelet_config_extra_args:
  imageMinimumGCAge: 5m
kube_memory_reserved: 512Mi
kubernetes_audit: on
audit_log_maxage: 90
kube_oidc_auth: true
kube_oidc_url: https://login.example.com
kube_oidc_client_id: kubernetes
kube_oidc_username_claim: email
kube_oidc_groups_claim: roles
kube_apiserver_enable_admission_plugins: [AlwaysPullImages, PodSecurityPolicy]
kube_kubeadm_apiserver_extra_args:
  max-requests-inflight: 800
  watch-cache: yes
kube_encrypt_token: "{{ lookup('password', credentials_dir + '/token') }}"
event_ttl_duration: "{{ retention_hours | default(2) }}h"
