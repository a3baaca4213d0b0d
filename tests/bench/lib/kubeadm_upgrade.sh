# shellcheck shell=bash
# kubeadm's upgrade as its documentation has it, one host at a time, with no pause between the commands. As with Slipway,
# the new programs and images are on the hosts beforehand, and etcd stays as it is. Needs kubeadm.sh.

# kubeadm checks the cluster with a Job that runs `pause -v`, and would wait 15 s for the lab's pause to end.
make_health_check_image() {
  mkdir -p health-check
  gcc -static -x c -o health-check/pause - <<<'int main(void) { return 0; }'
  make_image images/health-check.tar health-check '{"Entrypoint":["/pause"]}' \
    "slipway.test/$("$(program kubeadm)" config images list --kubernetes-version "v$KUBEADM_VERSION" | grep -o 'pause:.*')"
}

# stage_peer VERSION
stage_peer() {
  local host images settings="etcdUpgrade: false, imagePullPolicy: Never, ignorePreflightErrors: [all]"
  # shellcheck disable=SC2034 # For kubeadm.sh.
  KUBEADM_VERSION=$1
  make_kubeadm_images
  make_health_check_image
  for host in "${HOSTS[@]}"; do
    tar -ch -C "$(dirname "$(program kubeadm)")" kubeadm kubelet | on "$host" 'mkdir /opt/next && tar -x -C /opt/next'
    images=(images/kube-proxy.tar)
    [[ $host != control-* ]] || images=(images/kube-*.tar)
    load_images "$host" "${images[@]}" images/health-check.tar
    on "$host" 'cat >/etc/upgrade.yaml && sync' <<YAML
apiVersion: kubeadm.k8s.io/v1beta4
kind: UpgradeConfiguration
apply: {kubernetesVersion: v$1, forceUpgrade: true, $settings}
node: {$settings}
YAML
  done
}

# kubeadm and kubectl give up on a passing error, such as a change of etcd's leader. A person would run them again.
thrice() { "$@" || "$@" || "$@"; }

upgrade_with_kubeadm() {
  local host command=apply
  for host in "${HOSTS[@]}"; do
    thrice timeout 900 "$SLIPWAY" ssh "$host" -- "/opt/next/kubeadm upgrade $command --config /etc/upgrade.yaml" </dev/null
    command=node
    # The selector spares the steady client's pod, as Slipway's drain does.
    thrice kubectl drain "$host" --ignore-daemonsets --pod-selector k8s-app
    on "$host" 'mv /opt/next/kubelet /usr/local/bin && systemctl daemon-reload && systemctl restart kubelet'
    thrice kubectl uncordon "$host"
  done
  thrice kubectl -n kube-system rollout status daemonset/kube-proxy
}
