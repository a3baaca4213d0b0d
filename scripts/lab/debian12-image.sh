#!/usr/bin/env bash
# Prints the path of a root image like the lab's own but of Debian 12, building it first if it is not cached.

source "$(dirname "$0")/../lib/common.sh"
source "$ROOT/scripts/lib/cache.sh"
source "$ROOT/scripts/lib/debian.sh"

make_debian12_image() {
  local out=$1 debian=$2
  need_packages e2fsprogs
  say "making a root image of Debian 12"
  touch "$out/root.img" # So that it belongs to us and not to root.
  as_root "$ROOT/scripts/lab/make-root-image.sh" "$debian/debian.tar" "$out/root.img"
  # Its sshd has no penalties, and does not start if told to turn them off.
  grep -v '^PerSourcePenalties ' "$ROOT/scripts/lab/root/etc/ssh/sshd_config" >sshd_config
  # Its systemd would take a clock that is over 15 years past clock-epoch for wrong, and set it back to that.
  printf '%s\n' 'cd /etc/ssh' 'rm sshd_config' 'write sshd_config sshd_config' 'rm /usr/lib/clock-epoch' |
    debugfs -w -f - "$out/root.img" >/dev/null
  # debugfs reports no failure in its exit status.
  debugfs -R 'cat /etc/ssh/sshd_config' "$out/root.img" | cmp - sshd_config
}

debian=$("$ROOT/scripts/lab/debian-tree.sh" --suite bookworm)
inputs=$(cd "$ROOT/scripts/lab" && find make-root-image.sh root -type f -exec sha256sum {} + | sort)
folder=$(cached debian12-image "$inputs" make_debian12_image "$debian")
echo "$folder/root.img"
