cluster_name = "harbour"
api_servers  = ["harbour.example.com"]
etcd_servers = ["192.0.2.11", "192.0.2.12", "192.0.2.13"]

external_apiserver_port = 443
service_account_issuer  = "https://id.example.com"

container_images = {
  kube_apiserver = "registry.k8s.io/kube-apiserver:v1.34.3"
  kube_proxy     = "registry.k8s.io/kube-proxy:v1.34.3"
  coredns        = "registry.example.com/coredns:v1.12.1"
}
