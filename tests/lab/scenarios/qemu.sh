# shellcheck shell=bash
# One QEMU machine with Debian's stock kernel, always under emulation, so that any computer can run this.

source "$ROOT/scripts/lib/qemu.sh"

export SLIPWAY_LAB_EMULATE=1
# A cache of its own, so that the user's links stay as they are.
OWN_CACHE=$WORK/qemu-cache
# shellcheck disable=SC2034 # It is exported already.
SLIPWAY_ARTIFACTS=$(SLIPWAY_LAB_LINKS=$OWN_CACHE/slipway/lab SLIPWAY_LAB_KIND=qemu "$ROOT/scripts/artifacts.sh")

lab() { XDG_CACHE_HOME=$OWN_CACHE slipway lab --name bare "$@"; }
start() { lab start one 192.0.2.11,fd00:77::11 --network 192.0.2.0/24,fd00:77::/64 --memory 512Mi "$@"; }
inside() { timeout 120 ssh -F "$(lab ssh-config)" one "$1"; }
is_off() { lab list | grep '^one  off'; }

# timed WHAT COMMAND...
timed() {
  local started=$SECONDS
  "${@:2}"
  figure "$1: $((SECONDS - started)) s"
}

# expect_clock_ahead SECONDS
expect_clock_ahead() {
  local ahead
  ahead=$(($(inside 'date +%s') - $(date +%s)))
  ((ahead > $1 - 30 && ahead < $1 + 30)) || fail "its clock is $ahead s ahead, not $1"
}

part_trial() {
  step "the trial that judges KVM passes what boots, and nothing else"
  kernel_boots tcg "$(artifact kernel)" 180
  expect_exit 1 kernel_boots tcg "$(artifact initramfs)" 10
  expect_exit 1 env SLIPWAY_LAB_KIND=other "$ROOT/scripts/artifacts.sh"
  expect_text output "must be uml or qemu"
}

part_machine() {
  local id boot
  no_cluster
  timed "first boot" start
  inside 'uname -r; findmnt -no SOURCE /; systemctl is-system-running --wait; ping -c 1 -W 20 fd00:77::1' >system
  expect_text system cloud-amd64 /dev/vda running "1 received"
  lab console one >console.log
  expect_text console.log "Linux version" "Debian GNU/Linux 13"
  id=$(inside 'cat /etc/machine-id')

  step "a reboot keeps the disk, and takes the clock that was set meanwhile"
  inside 'echo rebooted >/root/note'
  lab set-clock one 200h
  expect_clock_ahead 720000
  boot=$(inside 'cat /proc/sys/kernel/random/boot_id')
  timed reboot lab reboot one
  [[ $(inside 'cat /proc/sys/kernel/random/boot_id') != "$boot" ]] || fail "it did not reboot"
  expect_clock_ahead 720000

  step "a power cut keeps what was flushed, and images of the other kind are not taken for this disk"
  inside 'echo cut >>/root/note && sync'
  lab power-off one
  is_off
  timed "boot after a power cut" start --kernel /bin/false --root "$(artifact root.img)"
  expect_equal "the disk" "$(inside 'cat /root/note /etc/machine-id')" $'rebooted\ncut\n'"$id"

  step "a wipe keeps the host key and the clock, and nothing of the disk"
  timed wipe lab wipe one
  expect_equal "root's files" "$(inside 'ls /root && echo listed')" listed
  [[ $(inside 'cat /etc/machine-id') != "$id" ]] || fail "the machine ID is the old one"
  expect_clock_ahead 720000

  step "poweroff and a panic both end the process"
  inside 'systemctl poweroff' || true
  wait_for 120 is_off
  lab power-on one
  inside 'systemd-run --on-active=1 sh -c "echo c >/proc/sysrq-trigger"'
  wait_for 120 is_off
  lab console one >console.log
  expect_text console.log "Kernel panic"
  destroy_labs
}

part_cluster() {
  no_cluster
  cat >cluster.yaml <<YAML
apiVersion: slipway/v1
name: stock
machines: {provider: local}
os: {modules: [ip_vs]}
pools:
  all: {roles: [control-plane, etcd, worker], count: 1}
YAML
  timed "a cluster of one host, from nothing" bring_up
  nodes_ready 1
  expect_traffic all-1 all-1
  step "Slipway loaded the modules: nothing else asks for ip_vs"
  on all-1 'cut -d" " -f1 /proc/modules' >modules
  expect_text modules overlay br_netfilter nf_conntrack ip_vs
  expect_converged

  step "they and their sysctls come back after a power cut"
  slipway lab power-off all-1
  slipway lab power-on all-1
  on all-1 'cut -d" " -f1 /proc/modules' >modules
  expect_text modules overlay br_netfilter nf_conntrack ip_vs
  expect_equal "the sysctls" "$(on all-1 'cat /proc/sys/net/{ipv4/ip_forward,bridge/bridge-nf-call-iptables}')" $'1\n1'
  timed "from then until a pod is served again" wait_for 900 fetches left right
  wait_for 300 slipway status
  expect_converged
  slipway destroy --yes
}

parts trial machine cluster
