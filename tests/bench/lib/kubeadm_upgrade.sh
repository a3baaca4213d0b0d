# shellcheck shell=bash
# kubeadm's upgrade as its documentation has it, one host at a time, with no pause between the commands. As with Slipway,
# the new programs and images are on the hosts beforehand, and etcd stays as it is. Needs kubeadm.sh.

# stage_peer VERSION
stage_peer() {
  local host image images settings="etcdUpgrade: false, imagePullPolicy: Never, ignorePreflightErrors: [all]"
  # shellcheck disable=SC2034 # For kubeadm.sh.
  KUBEADM_VERSION=$1
  make_kubeadm_images
  for host in "${HOSTS[@]}"; do
    tar -ch -C "$(dirname "$(program kubeadm)")" kubeadm kubelet | on "$host" 'mkdir /opt/next && tar -x -C /opt/next'
    images=(images/kube-proxy.tar)
    [[ $host != control-* ]] || images=(images/kube-*.tar)
    for image in "${images[@]}"; do on "$host" 'ctr -n k8s.io images import -' <"$image"; done
    # Its check of the cluster's health runs a Job with an image of this name.
    on "$host" "ctr -n k8s.io images tag slipway.test/pause:$(version_of pause) \
      slipway.test/\$(/opt/next/kubeadm config images list --kubernetes-version v$1 | grep -o 'pause:.*')"
    on "$host" 'cat >/etc/upgrade.yaml && sync' <<YAML
apiVersion: kubeadm.k8s.io/v1beta4
kind: UpgradeConfiguration
apply: {kubernetesVersion: v$1, forceUpgrade: true, $settings}
node: {$settings}
YAML
  done
}

upgrade_with_kubeadm() {
  local host command=apply
  for host in "${HOSTS[@]}"; do
    timeout 900 "$SLIPWAY" ssh "$host" -- \
      "mv /opt/next/kubeadm /usr/local/bin && kubeadm upgrade $command --config /etc/upgrade.yaml" </dev/null
    command=node
    # The selector spares the steady client's pod, as Slipway's drain does.
    kubectl drain "$host" --ignore-daemonsets --pod-selector k8s-app
    on "$host" 'mv /opt/next/kubelet /usr/local/bin && systemctl daemon-reload && systemctl restart kubelet'
    kubectl uncordon "$host"
  done
  kubectl -n kube-system rollout status daemonset/kube-proxy
}
