#!/usr/bin/env bash
# Usage: make-root-image.sh DEBIAN.tar IMAGE
# Turns a plain Debian tree into the lab's disk image. Runs as root, in a scratch folder.

source "$(dirname "$0")/../lib/common.sh"

# Nothing here has work to do in a lab machine, and each costs boot time or wakes up later.
MASKED_UNITS=(
  apt-daily.timer apt-daily-upgrade.timer dpkg-db-backup.timer e2scrub_all.timer fstrim.timer
  systemd-tmpfiles-clean.timer e2scrub_reap.service
  getty.target getty-static.service systemd-user-sessions.service
  ldconfig.service systemd-firstboot.service systemd-journal-catalog-update.service
  systemd-machine-id-commit.service systemd-sysusers.service systemd-update-done.service
  modprobe@.service systemd-random-seed.service systemd-remount-fs.service sshd-keygen.service
  systemd-tmpfiles-setup-dev.service systemd-tmpfiles-setup-dev-early.service
)

tree=$PWD/tree
trap 'rm -rf --one-file-system "$tree"' EXIT
mkdir "$tree"
tar -xf "$1" -C "$tree" --numeric-owner --exclude='./dev/*'
cp -r "$ROOT/scripts/lab/root/." "$tree"
# The checkout's modes depend on the umask of whoever cloned it.
(cd "$ROOT/scripts/lab/root" && find . -type f -print0) | (cd "$tree" && xargs -0 chmod a+r,go-w)
chmod 440 "$tree/etc/sudoers.d/admin"

# Without PAM, sshd refuses an account whose password is locked ("!"), but not an unusable one.
chroot "$tree" useradd --create-home --shell /bin/bash --password '*' admin
rm -f "$tree"/{root,home/admin}/.bashrc

# The init script fills these in; making them here gives them their owners and modes.
rm -f "$tree"/etc/ssh/ssh_host_* "$tree"/etc/{machine-id,hostname,resolv.conf} \
  "$tree/var/lib/dbus/machine-id"
chroot "$tree" sh -ec '
  install -d -m 700 /root/.ssh
  install -d -m 700 -o admin -g admin /home/admin/.ssh
  umask 077
  touch /etc/ssh/ssh_host_ed25519_key /root/.ssh/authorized_keys /home/admin/.ssh/authorized_keys
  chown admin:admin /home/admin/.ssh/authorized_keys'

for unit in "${MASKED_UNITS[@]}"; do
  ln -sf /dev/null "$tree/etc/systemd/system/$unit"
done
# D-Bus starts logind for the few commands that want it.
rm "$tree/usr/lib/systemd/system/multi-user.target.wants/systemd-logind.service"
mkdir "$tree/etc/systemd/system/final.target.wants"
ln -s ../lab-end-containers.service "$tree/etc/systemd/system/final.target.wants/"
ln -sf /usr/lib/systemd/system/multi-user.target "$tree/etc/systemd/system/default.target"
# Every generator runs again at each daemon-reload.
find "$tree/usr/lib/systemd/system-generators" -mindepth 1 ! -name systemd-fstab-generator -delete
# systemd moves a clock that is before its own build date, which would undo `slipway lab set-clock`.
touch -d @86400 "$tree/usr/lib/clock-epoch"
mkdir -p "$tree/var/log/journal"

truncate -s 16G "$2"
mkfs.ext4 -q -L root -m 1 -J size=64 -E assume_storage_prezeroed=1 -d "$tree" "$2"
