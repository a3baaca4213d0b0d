provider "aws" {
  region = "eu-central-1"
}

locals {
  zone = "aws.example.com"
}

module "harbour" {
  source = "git::https://github.com/poseidon/typhoon//aws/flatcar-linux/kubernetes?ref=v1.34.2"

  cluster_name = var.name
  dns_zone     = local.zone
  dns_zone_id  = aws_route53_zone.main.zone_id

  ssh_authorized_key = var.ssh_key

  controller_count   = 3
  worker_count       = 4
  worker_type        = "t3.large"
  worker_node_labels = ["tier=general"]
  worker_snippets    = [file("${path.module}/worker.yaml")]
  host_cidr          = "10.0.0.0/16"
}

resource "local_file" "kubeconfig" {
  content  = module.harbour.kubeconfig-admin
  filename = "harbour-config"
}
