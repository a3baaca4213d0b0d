#!/usr/bin/env bash
# Usage: debian-tree.sh [--suite SUITE] [PACKAGE,...]
# Prints the folder of a debian.tar with the lab's packages and the given ones, installing them if it is not cached.

source "$(dirname "$0")/../lib/common.sh"
source "$ROOT/scripts/lib/cache.sh"
source "$ROOT/scripts/lib/debian.sh"

PACKAGES=systemd,systemd-sysv,dbus,openssh-server,sudo,iproute2,iptables,nftables,conntrack,kmod
PACKAGES+=,procps,curl,ca-certificates,libseccomp2,ethtool,iputils-ping,e2fsprogs

bootstrap_debian() {
  local out=$1 suite=$2 packages=$3 mirror
  need_packages mmdebstrap
  need_lab_keyring
  mirror=$(debian_mirror)
  say "installing Debian $suite for the lab's machines"
  # mmdebstrap ignores this machine's apt settings, such as its proxy.
  apt-config dump | grep -E '^Acquire::(https?::|Check-)' >apt.conf || true
  # shellcheck disable=SC2016 # mmdebstrap expands the hook's $1.
  as_root unshare --mount mmdebstrap --quiet --mode=root --variant=minbase --include="$packages" \
    --keyring="$LAB_KEYRING" --aptopt="$PWD/apt.conf" --dpkgopt=force-unsafe-io \
    --dpkgopt='path-exclude=/usr/share/'{doc,info,locale,man}'/*' \
    --customize-hook='rm -f "$1/etc/apt/apt.conf.d/99mmdebstrap"' \
    "$suite" - "deb $mirror $suite main" >"$out/debian.tar"
}

if [[ ${1:-} == --suite ]]; then
  use_lab_suite "$2"
  shift 2
fi
cached debian "" bootstrap_debian "$LAB_SUITE" "$PACKAGES${1:+,$1}"
