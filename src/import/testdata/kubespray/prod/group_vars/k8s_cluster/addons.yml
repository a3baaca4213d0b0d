enable_nodelocaldns: no
metrics_server_enabled: yes
cert_manager_enabled: true
argocd_enabled: false
metallb_enabled: true
metallb_config:
  address_pools:
    primary:
      ip_range: [192.0.2.200-192.0.2.211]
  layer2: [primary]
