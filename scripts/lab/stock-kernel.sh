#!/usr/bin/env bash
# Prints a folder with Debian's kernel for virtual machines, as `kernel` and `modules/RELEASE`, fetching it first if it
# is not cached. The package is only unpacked.

source "$(dirname "$0")/../lib/common.sh"
source "$ROOT/scripts/lib/cache.sh"
source "$ROOT/scripts/lib/debian.sh"

fetch_kernel() {
  local out=$1 suite=$2 newest=$3 package
  say "fetching Debian's kernel"
  unpack_debian_packages "$suite" newest "$newest"
  package=$(dpkg-deb -f "$newest"_*.deb Depends | grep -oE 'linux-image-[^ ,]+')
  unpack_debian_packages "$suite" package "$package"
  mv package/boot/vmlinuz-* "$out/kernel"
  mv package/usr/lib/modules "$out/modules"
}

cached stock-kernel "" fetch_kernel "$LAB_SUITE" linux-image-cloud-amd64
