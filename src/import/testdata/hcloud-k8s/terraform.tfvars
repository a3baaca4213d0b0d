# The production cluster.
hcloud_token                = "hunter2"
cluster_authorized_ssh_keys = ["deploy", "on-call",]

cluster_name = "harbour" // Also the network's name.
k8s_version  = "1.34.3"

cluster_controlnode_types     = ["cpx22", "cpx22", "cpx22"]
cluster_workernode_types      = ["cpx32", "cpx42"]
cluster_workernode_locations  = [
  "nbg1", # Beside the database.
  "fsn1",
]

/* One of each is enough.
cluster_controllb_types = ["lb11", "lb11", "lb11"]
*/
cluster_controllb_types = ["lb11"]
cluster_workerlb_types  = ["lb21"]
cluster_controllb_disable_public_network = "true"

install_hcloud_csi   = true
install_cert_manager = true
install_reloader     = false

registry_mirrors = {
  "docker.io" : ["https://mirror.example.com", "https://registry-1.docker.io"]
}
cluster_label_key = "cluster"
