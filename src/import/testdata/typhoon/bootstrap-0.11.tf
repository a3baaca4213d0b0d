/* As it was written for Terraform 0.11. */
variable "name" {
  type    = "string"
  default = "harbour"
}

module "bootkube" {
  source = "git::https://git.example.com/terraform-render-bootstrap.git?ref=v0.6.1"

  cluster_name = "${var.name}"
  api_servers  = ["${var.name}.example.com", "api.example.net"]
  etcd_servers = ["https://192.0.2.11:2379", "https://192.0.2.12:2379",
                  "https://192.0.2.13:2379",]
  asset_dir    = "${path.module}/assets" // Holds secrets.
  networking   = "calico"

  experimental_self_hosted_etcd = "false"

  container_images {
    hyperkube = "quay.io/coreos/hyperkube:v1.7.3_coreos.0"
    "etcd"    = "quay.io/coreos/etcd:v3.5.16"
  }
}
