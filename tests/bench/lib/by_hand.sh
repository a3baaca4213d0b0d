# shellcheck shell=bash
# The floor: the units that Slipway wrote, with every file and certificate in place and no data, all started at once by
# systemctl. Nothing is checked, made or recorded, no image is loaded, and there is no CoreDNS.

NODE_UNITS="slipway-proxy containerd kubelet kube-proxy"
CONTROL_UNITS="etcd kube-apiserver kube-controller-manager kube-scheduler"

prepare_by_hand() {
  local number members=""
  for number in "${!CONTROL[@]}"; do members+=",${CONTROL[number]}=https://${API_ADDRESSES[number]}:2380"; done
  # The admins' binding goes with etcd's data, so the judge borrows an agent's certificate.
  on control-1 'cat /etc/slipway/pki/leaf/agent-admin.crt /etc/slipway/pki/leaf/agent-admin.key' >judge.pem
  sed -E 's/(client-certificate|client-key)-data:.*/\1: judge.pem/' admin.conf >by-hand.conf
  # shellcheck disable=SC2016 # The host's shell expands these.
  on_each 'cd /etc/systemd/system && systemctl disable $(grep -l "^# Written by Slipway" *.service)' "${HOSTS[@]}"
  slipway lab reboot "${HOSTS[@]}"
  # The programs are read once, since those that Slipway has just sent are in the page cache too.
  on_each 'rm -rf /var/lib/etcd/* /var/lib/kubelet/pods /var/lib/slipway-containerd/* /var/log/pods &&
    find /opt/slipway/store -type f -exec cat {} + >/dev/null && sync' "${HOSTS[@]}"
  on_each "mkdir -p /run/slipway && printf '%s\n' ETCD_INITIAL_CLUSTER=${members#,} ETCD_INITIAL_CLUSTER_STATE=new \
    >/run/slipway/etcd-first-start.env" "${CONTROL[@]}"
}

create_by_hand() {
  on_each "systemctl start --no-block $NODE_UNITS" "${WORKERS[@]}" &
  on_each "systemctl start --no-block $CONTROL_UNITS $NODE_UNITS" "${CONTROL[@]}"
  wait $!
}

by_hand_kubeconfig() { cat by-hand.conf; }
