#include "import/kubespray/defaults.h"

#include "import/ansible/yaml_document.h"

namespace slipway::imports::kubespray {
namespace {

// As of Kubespray 2.31.
constexpr std::string_view kDefaults = R"(
audit_log_hostpath: /var/log/kubernetes/audit
audit_log_path: /var/log/audit/kube-apiserver-audit.log
audit_webhook_mode: batch
bin_dir: /usr/local/bin
calico_ipip_mode: Never
calico_vxlan_mode: Always
cilium_encryption_type: ipsec
cluster_name: cluster.local
container_manager: containerd
dns_domain: "{{ cluster_name }}"
dns_mode: coredns
docker_image_repo: docker.io
enable_dns_autoscaler: true
enable_nodelocaldns: true
etcd_config_dir: /etc/ssl/etcd
etcd_data_dir: /var/lib/etcd
etcd_election_timeout: 5000
etcd_heartbeat_interval: 250
ipv4_stack: true
kube_apiserver_node_port_range: 30000-32767
kube_apiserver_port: 6443
kube_cert_dir: "{{ kube_config_dir }}/ssl"
kube_config_dir: /etc/kubernetes
kube_cpu_reserved: 100m
kube_ephemeral_storage_reserved: 500Mi
kube_image_repo: registry.k8s.io
kube_log_level: 2
kube_manifest_dir: "{{ kube_config_dir }}/manifests"
kube_memory_reserved: 256Mi
kube_network_node_prefix: 24
kube_network_node_prefix_ipv6: 120
kube_network_plugin: calico
kube_override_hostname: "{{ inventory_hostname }}"
kube_pid_reserved: 1000
kube_pod_security_default_audit: restricted
kube_pod_security_default_enforce: baseline
kube_pod_security_default_warn: restricted
kube_pod_security_exemptions_namespaces: [kube-system]
kube_pods_subnet: 10.233.64.0/18
kube_pods_subnet_ipv6: fd85:ee78:d8a6:8607::1:0/112
kube_proxy_mode: ipvs
kube_service_addresses: 10.233.0.0/18
kube_service_addresses_ipv6: fd85:ee78:d8a6:8607::1000/116
kubelet_max_pods: 110
kubelet_swap_behavior: LimitedSwap
local_release_dir: /tmp/releases
local_volume_provisioner_base_dir: /mnt/disks
metallb_enabled: false
ndots: 2
nodelocaldns_ip: 169.254.25.10
quay_image_repo: quay.io
system_cpu_reserved: 500m
system_ephemeral_storage_reserved: 500Mi
system_memory_reserved: 512Mi
system_pid_reserved: 1000
)";

}  // namespace

const Input& Defaults() {
  static const Input kMap = ansible::ReadYamlDocument(std::string(kDefaults), "")->root;
  return kMap;
}

}  // namespace slipway::imports::kubespray
