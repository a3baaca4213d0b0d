node_labels:
  nvidia.com/gpu.present: "true"
node_taints:
  - nvidia.com/gpu=:NoSchedule
kubelet_max_pods: 40
