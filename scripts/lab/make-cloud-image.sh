#!/usr/bin/env bash
# Usage: make-cloud-image.sh DEBIAN.tar IMAGE
# Turns a Debian tree that has cloud-init into the lab's cloud image. Runs as root, in a scratch folder.

# This leaves the root image's files in $tree until we exit.
source "$(dirname "$0")/make-root-image.sh" "$1" plain.img
rm plain.img

tar -c -C "$ROOT/scripts/lab/cloud" --owner=0 --group=0 --mode=a+rX,go-w . | tar -x -C "$tree"
cp "$tree/usr/share/openssh/sshd_config" "$tree/etc/ssh/sshd_config"
rm -r "$tree/etc/sudoers.d/admin" "$tree/home/admin/.ssh/authorized_keys"
chroot "$tree" userdel admin

units=$tree/etc/systemd/system
# cloud-init's generator, which would do this, is gone with the others.
ln -s /usr/lib/systemd/system/cloud-init.target "$units/multi-user.target.wants/"
ln -s /usr/lib/systemd/system/lab-volumes.path "$units/multi-user.target.wants/"
# There is no ACPI, so these keys are the power button.
ln -sf /usr/lib/systemd/system/poweroff.target "$units/ctrl-alt-del.target"
chroot "$tree" sh -c 'python3 -m compileall -q /usr/lib/python3*'

truncate -s 16G "$2"
mkfs.ext4 -q -L root -m 1 -J size=64 -E assume_storage_prezeroed=1 -d "$tree" "$2"
