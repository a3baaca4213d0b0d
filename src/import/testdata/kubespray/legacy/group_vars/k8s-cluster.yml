kube_version: v1.19.7
cluster_name: edge.example.com
dns_domain: "{{ cluster_name }}"
kube_network_plugin: weave
kube_network_plugin: flannel
flannel_backend_type: host-gw
kube_apiserver_insecure_port: 0
kube_api_pwd: hunter2-api
container_manager: docker
