#!/usr/bin/env bash
# Prints the path of the lab's User-Mode Linux kernel, building it first if it is not cached.
# Debian's own UML kernels lack NAT or nftables, so they cannot run a cluster.

source "$(dirname "$0")/../lib/common.sh"
source "$ROOT/scripts/lib/cache.sh"
source "$ROOT/scripts/lib/debian.sh"

SERIES=7.2
CONFIG=$ROOT/scripts/lab/kernel.config

build_kernel() {
  local out=$1 series=$2 tap_driver=arch/um/drivers/vector_user.c dropped
  need_packages gcc libc6-dev make flex bison bc xz-utils
  say "building the lab's kernel, once; this takes about 8 minutes on 2 cores"
  unpack_debian_packages "$LAB_SUITE-backports" package "linux-source-$series"
  tar -xf "package/usr/src/linux-source-$series.tar.xz"
  cd "linux-source-$series"
  # A reboot is an exec, and the new kernel cannot have the tap while the old one's descriptor is open.
  sed -i 's/open(PATH_NET_TUN, O_RDWR)/open(PATH_NET_TUN, O_RDWR | O_CLOEXEC)/' "$tap_driver"
  grep -q 'PATH_NET_TUN.*O_CLOEXEC' "$tap_driver" || die "the fix for reboots no longer fits $tap_driver"
  make -s ARCH=um KCONFIG_ALLCONFIG="$CONFIG" allnoconfig
  # Kconfig silently drops an option whose dependencies are not met.
  dropped=$(grep '^CONFIG_' "$CONFIG" | grep -vxFf .config || true)
  [[ -z $dropped ]] || die "the kernel does not accept: $dropped"
  KBUILD_BUILD_USER=slipway KBUILD_BUILD_HOST=lab nice make -s -j"$(nproc)" ARCH=um linux
  strip -o "$out/kernel" linux
}

folder=$(cached kernel "$(grep '^CONFIG_' "$CONFIG" | sort)" build_kernel "$SERIES")
echo "$folder/kernel"
