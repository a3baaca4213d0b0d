# shellcheck shell=bash
# Hosts that can be observed and nothing more: each is an sshd in network and mount namespaces of its own. It sees
# this machine's /usr, read-only, and can write only to its own /opt, which is in memory. Needs large_file.sh.
# They are made in the current folder and end with the caller, which must be the first process of new PID, network
# and mount namespaces.

OPERATOR=10.0.0.1

# What all hosts share, in ./root.
make_light_root() {
  local name
  mkdir -p root/{dev,etc/ssh,opt,proc,root,run/{sshd,systemd/system},sys/fs/cgroup,usr,var/lib}
  for name in bin lib lib64 sbin; do ln -s "usr/$name" "root/$name"; done
  for name in null urandom; do
    touch "root/dev/$name"
    mount --bind -o ro "/dev/$name" "root/dev/$name"
  done
  mount --bind -o ro /usr root/usr
  mount -t proc -o ro proc root/proc
  printf '%s\n' root:x:0:0::/root:/bin/sh sshd:x:100:100::/run/sshd:/usr/sbin/nologin >root/etc/passwd
  # Preflight looks for these, and for run/systemd/system. Without them the plan would be a list of refusals.
  echo "cpu memory pids" >root/sys/fs/cgroup/cgroup.controllers
  echo "nameserver $OPERATOR" >root/etc/resolv.conf
  mount -t tmpfs -o ro,size=4g data root/var/lib

  ssh-keygen -q -t ed25519 -N '' -f root/etc/ssh/host_key
  ssh-keygen -q -t ed25519 -N '' -f login_key
  cp login_key.pub root/etc/ssh/authorized_keys
  printf '%s\n' 'HostKey /etc/ssh/host_key' 'AuthorizedKeysFile /etc/ssh/authorized_keys' 'AddressFamily inet' \
    'PasswordAuthentication no' 'DisableForwarding yes' 'PidFile none' >root/etc/ssh/sshd_config
  echo "10.0.* $(<root/etc/ssh/host_key.pub)" >known_hosts
  printf '%s\n' 'User root' "IdentityFile \"$PWD/login_key\"" "UserKnownHostsFile \"$PWD/known_hosts\"" \
    'IdentityAgent none' >ssh_config
}

# link_commands DEVICE ADDRESS PEER: for `ip -batch`. Both ends have one MAC address.
# All namespaces share the limit on neighbours, 1,024 by default, but a permanent one does not count.
link_commands() {
  cat <<IP
link set $1 address 02:00:00:00:00:01 addrgenmode none
link set $1 up
address add $2 peer $3 dev $1
neighbour add $3 lladdr 02:00:00:00:00:01 dev $1 nud permanent
IP
}

# become_light_host NUMBER ADDRESS OPERATOR: runs in the host's new namespaces.
become_light_host() {
  ip link add eth0 type veth peer name "host$1" netns 1
  link_commands eth0 "$2" "$3" | ip -batch -
  link_commands "host$1" "$3" "$2" | nsenter --target 1 --net ip -batch -
  mount --rbind root root
  mount -o remount,bind,ro root
  # Preflight takes hosts with one boot ID for one machine.
  cat /proc/sys/kernel/random/uuid >"hosts/$1.boot"
  mount --bind -o ro "hosts/$1.boot" root/proc/sys/kernel/random/boot_id
  mount -t tmpfs -o size=4g,mode=755 programs root/opt
  mkdir -p root/opt/slipway/store
  mount --bind -o ro store root/opt/slipway/store
  cd root || exit
  pivot_root . .
  umount --lazy .
  cd /
  exec /usr/sbin/sshd -D -e
}

# start_light_hosts COUNT: at the addresses of address_of.
start_light_hosts() {
  local number deadline
  (($$ == 1)) || die "light hosts need namespaces around them"
  make_light_root
  mkdir hosts store
  export -f become_light_host link_commands
  for ((number = 0; number < $1; number++)); do
    unshare --net --mount bash -euo pipefail -c 'become_light_host "$@"' - \
      "$number" "$(address_of "$number")" "$OPERATOR" &>"hosts/$number.log" &
    deadline=$((SECONDS + 60))
    until grep -qs 'Server listening' "hosts/$number.log"; do
      [[ -d /proc/$! && $SECONDS -lt $deadline ]] || die "host $number did not start: $(<"hosts/$number.log")"
      sleep 0.02
    done
  done
}

# From here on every host has the agent, as after an apply.
store_agent() { cp "$SLIPWAY" "store/$(sha256sum <"$SLIPWAY" | cut -d ' ' -f 1)"; }
