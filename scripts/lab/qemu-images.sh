#!/usr/bin/env bash
# Prints a folder with the kernel, initramfs and root.img of the lab's QEMU machines, making them first if they are
# not cached. Nothing is compiled.

source "$(dirname "$0")/../lib/common.sh"
source "$ROOT/scripts/lib/cache.sh"
source "$ROOT/scripts/lib/debian.sh"

make_qemu_images() {
  local out=$1 debian=$2 stock=$3
  need_packages e2fsprogs xz-utils
  say "making the lab's root image and initramfs for QEMU"
  unpack_debian_packages "$LAB_SUITE" busybox busybox-static
  cp "$stock/kernel" "$out"
  touch "$out"/{root.img,initramfs} # So that they belong to us and not to root.
  as_root "$ROOT/scripts/lab/make-qemu-images.sh" "$debian/debian.tar" "$stock/modules" "$PWD/busybox/usr/bin/busybox" "$out"
}

debian=$("$ROOT/scripts/lab/debian-tree.sh")
stock=$("$ROOT/scripts/lab/stock-kernel.sh")
inputs=$(cd "$ROOT/scripts/lab" && find make-{root-image,qemu-images}.sh root initramfs-init -type f -exec sha256sum {} + | sort)
cached qemu-images "$inputs" make_qemu_images "$debian" "$stock"
