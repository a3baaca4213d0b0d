variable "domain" {
  default = "harbour.example.com"
}

variable "dockerhub_password" {
  sensitive = true
}

data "ignition_file" "motd" {
  path = "/etc/motd"
  content {
    content = <<EOT
Managed by Terraform. }
EOT
  }
}

module "ignition" {
  source = "github.com/utilitywarehouse/tf_kube_ignition?ref=13.4.0"

  kubernetes_version    = "v1.34.3"
  cloud_provider        = "aws"
  dns_domain            = "${var.domain}"
  master_address        = "elb.master.${var.domain}"
  master_instance_count = "2"
  cluster_dns           = ["169.254.20.10", "10.3.0.10"]

  etcd_addresses      = ["192.0.2.6", "192.0.2.7", "192.0.2.8"]
  etcd_data_volumeids = ["vol-0a1", "vol-0a2", "vol-0a3"]

  cfssl_ca_cn            = "Harbour CA"
  cfssl_server_address   = "192.0.2.5"
  cfssl_data_volumeid    = "${module.machines.cfssl_data_volumeid}"
  cfssl_node_renew_timer = "*-*-* 00/6:00:00"

  oidc_issuer_url = "https://login.example.com"
  oidc_client_id  = "kubernetes"

  dockerhub_mirror_endpoint = "https://mirror.example.com"
  dockerhub_username        = "robot"
  dockerhub_password        = var.dockerhub_password

  enable_container_linux_update-engine     = "false"
  enable_container_linux_locksmithd_worker = true

  admission_plugins        = "NodeRestriction,AlwaysPullImages"
  feature_gates            = { "ImageVolume" = "true" }
  system_reserved_memory   = "1Gi"
  worker_additional_labels = { "example.com/tier" = "general" }
  worker_additional_files  = ["${data.ignition_file.motd.rendered}"]
}

module "machines" {
  source           = "./machines"
  master_user_data = module.ignition.master
}
