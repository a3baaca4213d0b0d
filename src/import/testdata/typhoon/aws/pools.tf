module "harbour_gpu" {
  source = "git::https://github.com/poseidon/typhoon//aws/flatcar-linux/kubernetes/workers?ref=v1.34.2"

  name               = "gpu"
  vpc_id             = module.harbour.vpc_id
  kubeconfig         = module.harbour.kubeconfig
  ssh_authorized_key = var.ssh_key

  worker_count = 2
  node_labels  = ["accelerator=gpu"]
  node_taints  = ["role=gpu:NoSchedule"]
}
