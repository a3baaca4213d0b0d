#!/usr/bin/env bash
# Usage: make-qemu-images.sh DEBIAN.tar MODULES BUSYBOX OUT
# Writes OUT/root.img, which is the lab's root image with a stock kernel's modules, and the OUT/initramfs that finds it.
# Runs as root, in a scratch folder.

# This leaves the root image's files in $tree until we exit.
source "$(dirname "$0")/make-root-image.sh" "$1" plain.img
rm plain.img
modules=$2 busybox=$3 out=$4
release=$(ls "$modules")

mkdir -p "$tree/usr/lib/modules"
cp -r "$modules/$release" "$tree/usr/lib/modules"
chroot "$tree" depmod "$release"

# The same first process, for virtio's disks and a processor that has a speed.
sed -i 's/\bubd\([ab]\)\b/vd\1/; /^# The kubelet exits/,/^$/d' "$tree/usr/lib/lab/init"
if grep -E 'ubd|cpuinfo' "$tree/usr/lib/lab/init"; then die "those lines of the lab's init do not suit QEMU"; fi

truncate -s 16G "$out/root.img"
mkfs.ext4 -q -L root -m 1 -J size=64 -E assume_storage_prezeroed=1 -d "$tree" "$out/root.img"

# Inside the tree, so that it is removed with it.
early=$tree/initramfs
mkdir -p "$early"/{bin,dev,modules,root}
install -m 755 "$busybox" "$early/bin/busybox"
install -m 755 "$ROOT/scripts/lab/initramfs-init" "$early/init"
# There is no udev, so these are all the drivers that a machine gets. The numbers put each after those that it needs.
chroot "$tree" modprobe --set-version "$release" --show-depends --all pvpanic-mmio virtio_pci virtio_blk virtio_net ext4 |
  awk '$1 == "insmod" && !seen[$2]++ { print 10 + NR, $2 }' |
  while read -r number module; do
    xz -dc "$tree$module" >"$early/modules/$number-$(basename "$module" .xz)"
  done
(cd "$early" && find . | sort | "$busybox" cpio -o -H newc) >"$out/initramfs"
