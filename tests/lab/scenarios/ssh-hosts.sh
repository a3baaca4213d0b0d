# shellcheck shell=bash
# The ssh provider as people use it: their own ssh configuration, agent and jump host, and a login with sudo. Also
# preflight, etcd on a host of its own, direct routing, iptables, and destroy on hosts that stay.

no_cluster
lab() { slipway lab --name bare "$@"; }
declare -A address=([db]=192.0.2.5 [cp]=192.0.2.11 [w1]=192.0.2.21 [w2]=192.0.2.22)
for host in "${!address[@]}"; do
  lab start "$host" "${address[$host]}" --network 192.0.2.0/24 --kernel "$(artifact kernel)" --root "$(artifact root.img)"
done
as_root_on() { timeout 120 ssh -F "$(lab ssh-config)" "$1" "$2"; }

step "a key that only the agent has, and a jump host"
ssh-keygen -q -t ed25519 -N '' -f key
socket=$(mktemp -u)
ssh-agent -D -a "$socket" >/dev/null &
export SSH_AUTH_SOCK=$socket
wait_for 10 ssh-add key
rm key
for host in "${!address[@]}"; do
  as_root_on "$host" 'cat >/home/admin/.ssh/authorized_keys' <key.pub
  echo "${address[$host]} $(as_root_on "$host" 'ssh-keygen -y -f /etc/ssh/ssh_host_ed25519_key')" >>all_hosts
done
cat >ssh_config <<CONFIG
Host bastion
  HostName ${address[db]}
  ProxyCommand "$SLIPWAY" lab --name bare connect %h %p
Host 192.0.2.*
  ProxyJump bastion
Host *
  User admin
  UserKnownHostsFile "$PWD/known_hosts"
CONFIG
cat >cluster.yaml <<YAML
apiVersion: slipway/v1
name: prod
machines:
  provider: ssh
  ssh: {configFile: ssh_config}
pools:
  etcd:
    roles: [etcd]
    hosts: [{name: db, address: ${address[db]}}]
  control:
    roles: [control-plane]
    hosts: [{name: cp, address: ${address[cp]}}]
  workers:
    roles: [worker]
    hosts: [{name: w1, address: ${address[w1]}}, {name: w2, address: ${address[w2]}}]
network: {routing: direct}
kubeProxy: {mode: iptables}
YAML
traces() { as_root_on "$1" 'find /opt /etc /var/lib /etc/systemd/system -maxdepth 1 -name "slipway*" -o -name "kube*" -o -name "etcd*"'; }

step "host keys are checked"
grep -v "^${address[w2]} " all_hosts >known_hosts
expect_exit 1 slipway apply --yes
expect_text output "w2: " "Host key verification failed"
cp all_hosts known_hosts

step "preflight reports every problem at once, and touches nothing"
lab set-clock db -10m
as_root_on cp 'systemd-run --unit squatter systemd-socket-activate -l 6443 /bin/true'
as_root_on w1 'mkdir /etc/kubernetes && touch /etc/kubernetes/kubelet.conf'
# shellcheck disable=SC2016 # The host's shell expands it.
as_root_on w2 'cp /etc/resolv.conf /root/ && echo nameserver 127.0.0.53 >/etc/resolv.conf &&
  fallocate -l $(($(df -k --output=avail / | tail -1) - 1000000))K /filler &&
  dd if=/dev/zero of=/swapfile bs=1M count=32 && chmod 600 /swapfile && mkswap /swapfile && swapon /swapfile'
expect_exit 1 slipway apply --yes
expect_text output "db: its clock is " "cp: port 6443 is in use" "w1: it already runs" "w2: its resolver" \
  "w2: the disk of /var/lib has" "warning: w2: it has swap"
lab set-clock db 0
as_root_on cp 'systemctl stop squatter'
as_root_on w1 'rm -r /etc/kubernetes'
as_root_on w2 'cp /root/resolv.conf /etc/resolv.conf && rm /filler'
for host in "${!address[@]}"; do expect_equal "what was left on $host" "$(traces "$host")" ""; done

step "an install folder that forbids execution is named"
as_root_on w1 'mount -t tmpfs -o noexec none /opt'
expect_exit 1 slipway plan
expect_text output "w1: " noexec
as_root_on w1 'umount /opt && findmnt -no OPTIONS /tmp' >output
expect_text output noexec

step "the cluster"
bring_up
expect_text admin.conf "https://${address[cp]}:6443"
kubectl() { lab exec -- timeout 400 "$KUBECTL" --kubeconfig admin.conf --cache-dir "$WORK/kubectl" "$@"; }
nodes_ready 3
expect_traffic w1 w2
on w1 'id -un; ip route' >output
expect_text output admin "via ${address[w2]} dev vec0"
expect_converged

step "destroy leaves the hosts as it found them"
slipway destroy --yes
for host in "${!address[@]}"; do
  expect_equal "files on $host" "$(traces "$host")" ""
  as_root_on "$host" 'ps -eo args; ip link; ip route; findmnt; iptables-save; nft list tables' >output
  expect_no_text output httpd /pause containerd kube KUBE- SLIPWAY slipway 10.244.
done
destroy_labs
