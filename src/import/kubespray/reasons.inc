// The tables of reasons.cc.

constexpr auto kFeatures = std::to_array<Feature>({
    // These only look as if they belonged to a feature below.
    {"docker_image_repo registry_host registry_addr registry_user* registry_pass* cilium_deploy_additionally"},

    {"calico_* typha_* nat_outgoing* global_as_num local_as peer_with_* peers cluster_id", "kube_network_plugin",
     "calico"},
    {"cilium_*", "kube_network_plugin", "cilium"},
    {"flannel_*", "kube_network_plugin", "flannel"},
    {"kube_ovn_*", "kube_network_plugin", "kube-ovn"},
    {"kube_router_*", "kube_network_plugin", "kube-router"},
    {"macvlan_* enable_nat_default_gateway", "kube_network_plugin", "macvlan"},
    {"custom_cni_*", "kube_network_plugin", "custom_cni"},
    {"weave_*", "kube_network_plugin", "weave"},
    {"canal_*", "kube_network_plugin", "canal"},
    {"kube_network_plugin_multus multus_*", "kube_network_plugin_multus"},
    {"docker_* cri_dockerd_*", "container_manager", "docker"},
    {"crio_*", "container_manager", "crio"},
    {"kata_containers_*", "kata_containers_enabled"},
    {"gvisor_*", "gvisor_enabled"},
    {"crun_*", "crun_enabled"},
    {"youki_*", "youki_enabled"},
    {"enable_nodelocaldns_secondary nodelocaldns_second*", "enable_nodelocaldns_secondary"},
    {"nodelocaldns_*", "enable_nodelocaldns"},
    {"enable_coredns_k8s_external coredns_k8s_external_zone", "enable_coredns_k8s_external"},
    {"manual_dns_server", "dns_mode", "manual"},
    {"skydns_server_secondary", "dns_mode", "coredns_dual"},
    {"kube_oidc_*", "kube_oidc_auth"},
    {"kube_webhook_token_auth*", "kube_webhook_token_auth"},
    {"kube_webhook_authorization*", "kube_webhook_authorization"},
    {"kube_apiserver_use_authentication_config_file kube_apiserver_authentication_config_*",
     "kube_apiserver_use_authentication_config_file"},
    {"kube_apiserver_use_authorization_config_file kube_apiserver_authorization_config_*",
     "kube_apiserver_use_authorization_config_file"},
    {"kube_pod_security_*", "kube_pod_security_use_default"},
    {"kube_apiserver_admission_*", "kube_apiserver_admission_control_config_file"},
    {"audit_log_*", "kubernetes_audit"},
    {"audit_webhook_*", "kubernetes_audit_webhook"},
    {"kube_apiserver_tracing*", "kube_apiserver_tracing"},
    {"etcd_events_*", "etcd_events_cluster_enabled"},
    {"etcd_experimental_distributed_tracing_*", "etcd_experimental_enable_distributed_tracing"},
    {"kube_vip_*", "kube_vip_enabled"},
    {"metallb_*", "metallb_enabled"},
    {"metrics_server_*", "metrics_server_enabled"},
    {"cert_manager_*", "cert_manager_enabled"},
    {"ingress_nginx_* ingress_publish_status_address", "ingress_nginx_enabled"},
    {"ingress_alb_* alb_ingress_*", "ingress_alb_enabled"},
    {"registry_*", "registry_enabled"},
    {"local_volume_provisioner_*", "local_volume_provisioner_enabled"},
    {"local_path_provisioner_*", "local_path_provisioner_enabled"},
    {"argocd_*", "argocd_enabled"},
    {"gateway_api_*", "gateway_api_enabled"},
    {"node_feature_discovery_*", "node_feature_discovery_enabled"},
    {"scheduler_plugins_*", "scheduler_plugins_enabled"},
    {"dashboard_*", "dashboard_enabled"},
    {"deploy_netchecker netchecker_*", "deploy_netchecker"},
    {"nvidia_*", "nvidia_accelerator_enabled"},
    {"aws_ebs_csi_*", "aws_ebs_csi_enabled"},
    {"azure_csi_*", "azure_csi_enabled"},
    {"cinder_*", "cinder_csi_enabled"},
    {"gcp_pd_csi_*", "gcp_pd_csi_enabled"},
    {"upcloud_*", "upcloud_csi_enabled"},
    {"vsphere_csi_*", "vsphere_csi_enabled"},
    {"ntp_manage_config ntp_servers ntp_restrict ntp_driftfile ntp_interfaces ntp_filter_interface",
     "ntp_manage_config"},
    {"system_upgrade*", "system_upgrade"},
});

constexpr auto kReasons = std::to_array<Reason>({
    // Features that Slipway lacks, where they are not used.
    {"*_enabled=off kube_token_auth=off kube_external_ca_mode=off cilium_deploy_additionally=off "
     "cilium_l2announcements=off cilium_kube_proxy_replacement=off cilium_enable_hubble*=off "
     "cilium_hubble_install=off peer_with_*=off kube_proxy_remove=off volume_cross_zone_attachment=off "
     "expand_persistent_volumes=off enable_coredns_k8s_endpoint_pod_names=off "
     "nodelocaldns_bind_metrics_host_ip=off disable_host_nameservers=off remove_default_searchdomains=off "
     "kubelet_systemd_hardening=off kube_vip_lb_enable=off flannel_vxlan_direct_routing=off enable_cdi=off "
     "kube_read_only_port=off kubelet_tracing=off kubelet_protect_kernel_defaults=off "
     "skip_http_proxy_on_os_packages=off",
     kObsolete, "it is off"},

    // Ansible and its connection.
    {"ansible_*pass ansible_*password ansible_*passphrase ansible_private_key", kUnsupported,
     "a secret, which is left out: Slipway logs in with a key, and needs root or sudo without a password"},
    {"ansible_become ansible_sudo ansible_become_method=sudo ansible_become_user=root", kObsolete,
     "Slipway uses sudo wherever the login is not root"},
    {"ansible_become_*", kUnsupported, "Slipway becomes root only through sudo, without a password"},
    {"ansible_connection=ssh ansible_connection=smart ansible_connection=paramiko*", kObsolete,
     "Slipway always runs your ssh"},
    {"ansible_connection", kUnsupported, "Slipway reaches every host over SSH, even the one that it runs on"},
    {"ansible_ssh_*args ansible_ssh_executable ansible_*host_key_checking", kUnsupported,
     "put the options in your ssh config; a jump host can also go in machines.ssh.jumpHost"},
    {"ansible_*", kObsolete, "it is about how Ansible runs"},
    {"access_ip access_ip6", kUnsupported, "the other hosts reach a host only at an address that it has itself"},

    // How the playbooks run.
    {"cluster_name=cluster.local", kObsolete, "it is Kubespray's default, so the cluster is named after the folder"},
    {"retry_stagger unsafe_show_logs ignore_assert_errors allow_unsupported_distribution_setup ping_access_ip "
     "upgrade_cluster_setup upgrade_node_* minimal_*_memory_mb *_retries leave_etc_backup_files reset_* "
     "deploy_container_engine etcd_cluster_setup force_certificate_regeneration force_etcd_cert_refresh "
     "kubeadm_init_timeout kubeadm_ignore_preflight_errors kubeadm_join_timeout discovery_timeout "
     "bootstrap_os drain_* sysctl_ignore_unknown_keys",
     kObsolete, "it steers a run of the playbooks"},
    {"*_download_url files_repo github_url dl_k8s_io_url storage_googleapis_url get_helm_url", kUnsupported,
     "Slipway takes its programs from artifacts.source or from a bundle"},
    {"download_* local_release_dir *_checksum *_checksums", kObsolete,
     "Slipway fetches, checks and caches programs itself"},
    {"*_image_repo *_image_tag registry_host", kUnsupported,
     "name other images in artifacts.images or an add-on's values, or a mirror in containerd.mirrors"},
    {"yum_repo debian_repo ubuntu_repo *_repo_base_url *_repo_gpgkey *_repo_repokey rhel_enable_repos", kObsolete,
     "Slipway installs no component from the distribution's packages"},
    {"kubeconfig_localhost* kubectl_localhost artifacts_dir", kObsolete,
     "`slipway kubeconfig` prints a kubeconfig, and kubectl is yours to install"},
    {"helm_enabled=on krew_enabled=on kubectl_alias", kUnsupported, "Slipway puts no tools for people on the hosts"},
    {"helm_version krew_root_dir crictl_version nerdctl_version", kObsolete,
     "Slipway puts no tools for people on the hosts"},
    {"containerd_storage_dir=/var/lib/containerd containerd_state_dir", kObsolete, "Slipway has its own fixed paths"},
    {"containerd_storage_dir", kUnsupported,
     "containerd keeps its data in /var/lib/slipway-containerd; os.disks can mount a disk there"},
    {"bin_dir kube_*_dir etcd_*_dir etcd_backup_prefix containerd_*_dir credentials_dir *kubelet_config_dir "
     "dynamic_kubelet_configuration_dir kubeadm_patches_dir sysctl_file_path audit_policy_file "
     "audit_policy_*path audit_policy_name audit_log_mountpath audit_log_name audit_webhook_config_file "
     "nginx_config_dir haproxy_config_dir cri_socket",
     kObsolete, "Slipway has its own fixed paths"},
    {"kube_owner kube_cert_group etcd_owner etcd_cert_group", kObsolete, "Slipway sets the owners of its files"},

    // Certificates, keys and logins.
    {"kubeadm_certificate_key kubeadm_token kubeadm_refresh_token kubeadm_use_file_discovery "
     "remove_anonymous_access",
     kObsolete, "hosts join over SSH, with no bootstrap token and no public cluster-info"},
    {"auto_renew_certificates* kubeadm_upgrade_auto_cert_renewal", kObsolete,
     "the hosts always renew their certificates by themselves"},
    {"cert_management certificates_key_size certificates_duration", kObsolete,
     "Slipway makes etcd's certificates itself"},
    {"etcd_cert_alt_*", kUnsupported, "a member's certificate has only its host's name and addresses"},
    {"kube_external_ca_mode", kUnsupported, "give your own CA in pki.ca, or a signer in pki.cfssl"},
    {"kubelet_rotate_* kubelet_csr_approver_*", kObsolete,
     "Slipway issues and renews the kubelets' certificates, with no CSR to approve"},
    {"kube_encrypt_* kube_encryption_algorithm kube_encryption_resources=secrets", kObsolete,
     "Secrets are always encrypted in etcd, with a key that Slipway makes"},
    {"kube_encryption_resources", kUnsupported, "Slipway encrypts only Secrets"},
    {"kube_api_anonymous_auth", kObsolete, "an anonymous request reaches only the health checks here"},
    {"authorization_modes=Node,RBAC authorization_modes=RBAC,Node kubelet_auth*_webhook=on "
     "kube_apiserver_storage_backend kube_apiserver_bind_address=:: kube_proxy_bind_address=0.0.0.0 "
     "kubelet_healthz_port=10248 kubelet_healthz_bind_address=127.0.0.1 kubelet_cgroup_driver=systemd "
     "kube_proxy_healthz_bind_address=0.0.0.0:10256 containerd_use_systemd_cgroup=on "
     "containerd_default_runtime=runc containerd_snapshotter=overlayfs calico_datastore=kdd "
     "calico_pool_blocksize=26 calico_pool_blocksize_ipv6=122 calico_cni_name=k8s-pod-network "
     "nat_outgoing*=on calico_vxlan_mode_ipv6=Always calico_ipip_mode*=Never calico_vxlan_vni=4096 "
     "calico_vxlan_port=4789 flannel_vxlan_vni=1 flannel_vxlan_port=8472 cilium_ipam_mode=kubernetes "
     "cilium_identity_allocation_mode=crd dns_mode=coredns container_manager=containerd "
     "nodelocaldns_health_port=9254 metallb_speaker_enabled=on metallb_protocol=layer2 "
     "containerd_registries_mirrors*.capabilities=pull,resolve kube_resolv_conf=/etc/resolv.conf",
     kObsolete, "it is the same here"},
    {"authorization_modes kube_webhook_* kube_token_auth kube_apiserver_use_authorization_config_file "
     "kube_apiserver_authorization_config_*",
     kUnsupported, "put its file in os.files, and name that in apiServer.extraArgs"},
    {"kube_apiserver_use_authentication_config_file kube_apiserver_authentication_config_*", kUnsupported,
     "Slipway writes the authentication file itself; list the providers in apiServer.oidc"},
    {"kube_oidc_ca_file", kUnsupported, "it is a path on the hosts; copy the file, and name it in apiServer.oidc[].ca"},
    {"kube_oidc_*", kUnsupported, "a provider needs both kube_oidc_url and kube_oidc_client_id"},
    {"kube_pod_security_* kube_apiserver_admission_* kube_resource_quota_*", kUnsupported,
     "it is carried over only with kube_apiserver_admission_control_config_file, for a plugin that is enabled"},
    {"kubelet_auth*_webhook", kUnsupported, "the kubelets always ask the API who a client is and what it may do"},

    // The control plane and etcd.
    {"kube_apiserver_ip", kObsolete, "the API's Service always has the first address of network.services"},
    {"loadbalancer_apiserver_*", kObsolete, "each host reaches the API through Slipway's own local proxy"},
    {"apiserver_extra_volumes controller_manager_extra_volumes scheduler_extra_volumes", kObsolete,
     "the component runs as a unit, and sees the host's files at their own paths"},
    {"kube_apiserver_tracing*", kUnsupported, "put a tracing file in os.files, and name that in apiServer.extraArgs"},
    {"kubeadm_patches", kUnsupported, "there are no static pods to patch; use each component's extraArgs or config"},
    {"kubeadm_*", kUnsupported, "Slipway does not run kubeadm"},
    {"etcd_deployment_type etcd_kubeadm_enabled", kObsolete,
     "etcd runs as a unit here, unless etcd.runAs says otherwise"},
    {"etcd_member_name", kObsolete, "a member has its host's name"},
    {"etcd_address etcd_access_address etcd_*_url etcd_*_addresses kubelet_address kubelet_bind_address", kUnsupported,
     "it follows from the host's address"},
    {"etcd_events_*", kUnsupported, "Events are kept in the cluster's one etcd"},
    {"etcd_memory_limit etcd_cpu_limit etcd_blkio_weight etcd_ionice", kUnsupported,
     "give etcd's unit a drop-in in os.files"},
    {"etcd_backup_retention_count", kUnsupported, "Slipway makes backups of its own; see backup.keep"},
    {"kube_vip_*", kUnsupported,
     "kube-vip is not installed; apiServer.virtualAddress announces one address for the API, by ARP"},

    // Gone upstream.
    {"kube_apiserver_insecure_* kube_basic_auth kube_users* kube_api_pwd dynamic_kubelet_configuration "
     "podsecuritypolicy_* kube_controller_pod_eviction_timeout helm_deployment_type kubelet_deployment_type",
     kObsolete, "it is gone from Kubernetes and from Kubespray"},

    // Nodes.
    {"container_manager docker_* cri_dockerd_* crio_*", kUnsupported, "Slipway runs only containerd"},
    {"kata_containers_* gvisor_* crun_* youki_* containerd_*runtime*", kUnsupported, "Slipway sets up only runc"},
    {"containerd_registries_mirrors*.capabilities", kUnsupported, "a mirror is always used to pull and to resolve"},
    {"containerd_registries_mirrors*.ca", kUnsupported,
     "it is a path on the hosts; copy the file, and name it in containerd.mirrors[].ca"},
    {"containerd_* enable_cdi nri_enabled", kUnsupported,
     "Slipway has no key for this part of containerd's configuration"},
    {"*_reserved_cgroups* kubelet_*_cgroups* kube_service_cgroups", kUnsupported,
     "the components stay in system.slice, and what is reserved gets no cgroup"},
    {"kubelet_enforce_node_allocatable", kUnsupported, "only the limit of pods is enforced here"},
    {"kubelet_cgroup_driver kubelet_healthz_* kube_proxy_healthz_bind_address", kUnsupported,
     "Slipway sets it so that the components reach each other"},
    {"kubelet_systemd_* kubelet_secure_addresses", kUnsupported, "give the kubelet's unit a drop-in in os.files"},
    {"kubelet_protect_kernel_defaults=on", kUnsupported,
     "the kubelet sets those sysctls itself here; protectKernelDefaults in kubelet.config needs them in os.sysctls"},
    {"kubelet_swap_behavior", kObsolete, "it has no effect unless kubelet_fail_swap_on is off"},
    {"kubelet_*", kUnsupported, "set the kubelet's own field in kubelet.config"},
    {"kube_proxy_strict_arp kube_proxy_scheduler kube_proxy_exclude_cidrs kube_proxy_*_timeout "
     "kube_proxy_ipvs_modules",
     kObsolete, "it is only for IPVS, which kube-proxy does not use here"},
    {"kube_proxy_remove cilium_kube_proxy_replacement calico_bpf_*", kUnsupported, "kube-proxy always runs here"},
    {"no_proxy_exclude_workers", kObsolete, "Slipway makes the list itself; add your own names in proxy.noProxy"},
    {"no_proxy additional_no_proxy", kObsolete, "it has no effect without a proxy"},
    {"skip_http_proxy_on_os_packages", kUnsupported, "the proxy also applies to os.packages"},
    {"https_proxy_cert_file", kUnsupported, "add the proxy's CA to those that the hosts trust"},
    {"ntp_*", kUnsupported, "Slipway only checks the clocks; os.packages and os.files can set up NTP"},
    {"preinstall_selinux_state disable_fapolicyd system_upgrade* rh_subscription_* coreos_* override_system_hostname "
     "populate_*_to_hosts_file",
     kUnsupported, "Slipway leaves that part of the operating system to you"},

    // DNS and the pod network.
    {"ndots resolvconf_mode dns_timeout dns_attempts", kObsolete,
     "Slipway leaves the hosts' resolvers alone, so they do not ask the cluster's DNS"},
    {"upstream_dns_servers nameservers searchdomains disable_host_nameservers remove_default_searchdomains",
     kUnsupported, "CoreDNS forwards to the hosts' resolvers; kubelet.resolvConf can name a file with others"},
    {"enable_dns_autoscaler dns_*_per_replica dns_autoscaler_*", kUnsupported,
     "CoreDNS has a fixed number of pods, network.dnsReplicas"},
    {"dns_* coredns_* enable_coredns_* deploy_coredns old_dns_domains skydns_server_secondary manual_dns_server",
     kUnsupported, "Slipway runs one CoreDNS, with a configuration of its own"},
    {"nodelocaldns_ip", kObsolete, "the cache answers at the DNS Service's own address, and at 169.254.20.10"},
    {"nodelocaldns_* enable_nodelocaldns_secondary", kUnsupported,
     "the cache comes from a chart here; see addons.nodeLocalDns.values"},
    {"kube_*_ipv6 kube_pods_subnet kube_service_addresses kube_network_node_prefix", kObsolete,
     "the cluster does not use that IP family"},
    {"enable_network_policy=on", kObsolete, "Calico and Cilium always enforce NetworkPolicy here"},
    {"calico_* typha_* nat_outgoing* global_as_num local_as peer_with_* peers cluster_id", kUnsupported,
     "Calico comes from its operator's chart here; see addons.calico.values"},
    {"cilium_*", kUnsupported, "Cilium comes from its chart here; see addons.cilium.values"},
    {"flannel_*", kUnsupported, "flannel comes from its chart here; see addons.flannel.values"},
    {"kube_ovn_* kube_router_* macvlan_* enable_nat_default_gateway custom_cni_* weave_* canal_* multus_* "
     "kube_network_plugin_multus",
     kUnsupported, "Slipway does not have that network; add its chart or manifests under addons"},

    // Add-ons and clouds.
    {"metallb_*", kUnsupported,
     "only pools that are announced by layer 2 are carried over; see values and manifests of addons.metallb"},
    {"metrics_server_kubelet_insecure_tls", kObsolete, "the kubelets' certificates are from the cluster's CA here"},
    {"metrics_server_* cert_manager_* ingress_nginx_* ingress_publish_status_address registry_* "
     "local_volume_provisioner_*",
     kUnsupported, "the add-on comes from a chart here; see its values under addons"},
    {"*_provisioner_* argocd_* gateway_api_* node_feature_discovery_* scheduler_plugins_* dashboard_* "
     "deploy_netchecker netchecker_* nvidia_* ingress_* alb_ingress_* *_csi_* csi_* cinder_* upcloud_* "
     "snapshot_* storage_classes persistent_volumes_enabled expand_persistent_volumes "
     "volume_cross_zone_attachment prometheus_operator_*",
     kUnsupported, "the catalogue does not have that add-on; add its chart or manifests under addons"},
    {"external_* openstack_* azure_* oci_* vsphere_* aws_* gcp_*", kUnsupported,
     "a cloud's settings and keys are left out; add its controller's chart under addons, with secretValues"},
});
