# shellcheck shell=bash
# Lab machines that start from boot configs. Slipway can log in only where `let_operator_in` has said so.

source "$ROOT/tests/lab/lib/servers.sh"

BOOT_LAB=boot

# Follows no_cluster. ./www has the agent and the artifacts.
open_boot_lab() {
  move_tools_inside "$BOOT_LAB"
  mkdir -p www/cgi-bin
  ln -sfn ../out/boot/slipway www/slipway
  ln -sfn "$SLIPWAY_ARTIFACTS" www/artifacts
  cp "$FIXTURES/metadata.sh" www/cgi-bin/metadata
  [[ -f operator ]] || ssh-keygen -q -t ed25519 -N '' -f operator
  printf '%s\n' "IdentityFile \"$PWD/operator\"" 'IdentitiesOnly yes' 'User root' 'StrictHostKeyChecking accept-new' \
    "UserKnownHostsFile \"$PWD/known_hosts\"" >ssh_config
  # A lab's network comes with its first machine.
  if [[ ! -d $SLIPWAY_LAB_DIR/$BOOT_LAB ]]; then
    start_machine first 250 "$(artifact kernel)" "$(artifact root.img)"
    slipway lab remove first
  fi
  serve www "$(debian_package busybox-static)/usr/bin/busybox" httpd -f -p "$BRIDGE:8000" -h "$PWD/www"
  wait_for 30 lab_curl --fail "http://$BRIDGE:8000/artifacts/index.json"
  # As a lab's own configuration, but cloud-init makes a machine's host keys.
  printf '%s\n' 'StrictHostKeyChecking no' 'UserKnownHostsFile /dev/null' 'LogLevel ERROR' \
    "Include \"$(slipway lab ssh-config)\"" >inside/ssh_config
}

# start_machine NAME LAST_BYTE KERNEL IMAGE
start_machine() { slipway lab start "$1" "${BRIDGE%.*}.$2" --network "${BRIDGE%.*}.0/24" --kernel "$3" --root "$4"; }

# These take the place of the usual ones, and use the lab's key.
on() { timeout 300 ssh -F "$WORK/cluster/inside/ssh_config" "$1" "$2"; }
running_machines() { slipway lab list | awk -v config="$WORK/cluster/inside/ssh_config" '$2 == "running" { print $1, config }'; }

let_operator_in() {
  local host
  for host; do on "$host" 'cat >>/root/.ssh/authorized_keys' <operator.pub; done
  slipway kubeconfig >admin.conf
}

# has_logged HOST TEXT
has_logged() {
  on "$1" 'journalctl -b -u slipway-boot -o cat --no-pager' >"$1.journal"
  grep -qF -- "$2" "$1.journal" || { tail -n 20 "$1.journal" && false; }
}

# boot_with_cloud_init NAME LAST_BYTE USER_DATA
boot_with_cloud_init() {
  local seed=$PWD/seeds/$1 key
  mkdir -p "$seed"
  key=$(<"$SLIPWAY_LAB_DIR/$BOOT_LAB/ssh/client_key.pub")
  jq -n --arg name "$1" --arg key "$key" \
    '{"instance-id": $name, "local-hostname": $name, "public-keys": [$key]}' >"$seed/meta-data"
  cp "$3" "$seed/user-data"
  : >"$seed/volumes"
  tar -c -b 256 -C "$seed" -f "$seed/seed.img" meta-data user-data volumes
  printf '#!/usr/bin/env bash\nexec %q "$@" %q\n' "$(artifact kernel)" "ubd2rc=$seed/seed.img" >"$seed/kernel"
  chmod +x "$seed/kernel"
  start_machine "$1" "$2" "$seed/kernel" "$("$ROOT/scripts/lab/cloud-image.sh")"
}

# boot_with_ignition NAME LAST_BYTE CONFIG. The lab has no initramfs, so a first boot does its work: it runs Ignition's
# stages and applies the presets. /usr is read-only from before that. With no SELinux, labelling files does nothing.
boot_with_ignition() {
  start_machine "$1" "$2" "$(artifact kernel)" "$(artifact root.img)"
  on "$1" 'cat >/root/ignition; chmod +x /root/ignition' <"$(debian_package ignition)/usr/lib/dracut/modules.d/30ignition/ignition"
  # shellcheck disable=SC2016 # The machine's shell expands these.
  on "$1" 'set -e; cat >/run/config.ign
    echo "/usr /usr none bind,ro 0 0" >>/etc/fstab; mount /usr 2>/dev/null
    mkdir -p /etc/selinux; printf "SELINUX=disabled\nSELINUXTYPE=none\n" >/etc/selinux/config
    ln -s /usr/bin/true /root/setfiles; PATH=$PATH:/root
    for stage in fetch files; do
      IGNITION_CONFIG_FILE=/run/config.ign /root/ignition --platform=file --stage=$stage --root=/ --log-to-stdout >>/root/ignition.log 2>&1 ||
        { tail -n 3 /root/ignition.log; exit 1; }
    done
    rm /root/ignition /root/setfiles
    systemctl -q preset $(sed -n "s/^enable //p" /etc/systemd/system-preset/20-ignition.preset)' <"$3"
  slipway lab reboot "$1"
  expect_equal "/usr on $1" "$(on "$1" 'findmnt -no VFS-OPTIONS /usr' | cut -d, -f1)" ro
}

# in_any_order FUNCTION ENDING NAME:LAST_BYTE...: boots named hosts, 3 s apart.
in_any_order() {
  local host starters=()
  for host in $(shuf -e "${@:3}"); do
    step "booting ${host%:*}"
    "$1" "${host%:*}" "${host#*:}" "out/boot/hosts/${host%:*}.$2" &
    starters+=($!)
    sleep 3
  done
  for host in "${starters[@]}"; do wait "$host"; done
}
