module "rack" {
  source = "git::https://github.com/poseidon/typhoon//bare-metal/flatcar-linux/kubernetes?ref=v1.31.4"

  cluster_name           = "rack"
  matchbox_http_endpoint = "http://matchbox.example.com:8080"
  os_channel             = "flatcar-stable"
  os_version             = "4081.2.0"
  k8s_domain_name        = "rack.example.com"
  ssh_authorized_key     = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8g"

  controllers = [{ name = "anchor", mac = "52:54:00:00:00:01", domain = "anchor.example.com" }]
  workers = [
    { name = "buoy", mac = "52:54:00:00:00:02", domain = "buoy.example.com" },
    {
      name   = "crane"
      mac    = upper("52:54:00:00:00:0a")
      domain = "crane.example.com"
    },
  ]
  worker_node_labels = { buoy = ["disk=ssd"] }
  worker_node_taints = { crane = ["role=build:NoSchedule"] }
}

module "rack_dock" {
  source = "git::https://github.com/poseidon/typhoon//bare-metal/flatcar-linux/kubernetes/worker?ref=v1.31.4"

  cluster_name = "rack"
  name         = "dock"
  mac          = "52:54:00:00:00:04"
  domain       = "dock.example.com"
  kubeconfig   = module.rack.kubeconfig
}
