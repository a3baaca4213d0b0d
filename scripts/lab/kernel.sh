#!/usr/bin/env bash
# Prints the path of the lab's User-Mode Linux kernel, building it first if it is not cached.
# Debian's own UML kernels lack NAT or nftables, so they cannot run a cluster.

source "$(dirname "$0")/../lib/common.sh"
source "$ROOT/scripts/lib/cache.sh"
source "$ROOT/scripts/lib/debian.sh"

SERIES=7.2
CONFIG=$ROOT/scripts/lab/kernel.config

build_kernel() {
  local out=$1 series=$2 dropped
  need_packages gcc libc6-dev make flex bison bc xz-utils
  say "building the lab's kernel, once; this takes about 8 minutes on 2 cores"
  unpack_debian_packages "$LAB_SUITE-backports" package "linux-source-$series"
  tar -xf "package/usr/src/linux-source-$series.tar.xz"
  cd "linux-source-$series"
  make -s ARCH=um KCONFIG_ALLCONFIG="$CONFIG" allnoconfig
  # Kconfig silently drops an option whose dependencies are not met.
  dropped=$(grep '^CONFIG_' "$CONFIG" | grep -vxFf .config || true)
  [[ -z $dropped ]] || die "the kernel does not accept: $dropped"
  KBUILD_BUILD_USER=slipway KBUILD_BUILD_HOST=lab nice make -s -j"$(nproc)" ARCH=um linux
  strip -o "$out/kernel" linux
}

folder=$(cached kernel "$(grep '^CONFIG_' "$CONFIG" | sort)" build_kernel "$SERIES")
echo "$folder/kernel"
