#!/usr/bin/env bash
# Prints the path of the lab's root image, building it first if it is not cached.
# It holds no Kubernetes, etcd or containerd: installing those is Slipway's job.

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

make_image() {
  local out=$1 debian=$2
  need_packages e2fsprogs
  say "making the lab's root image"
  touch "$out/root.img" # So that it belongs to us and not to root.
  as_root "$ROOT/scripts/lab/make-root-image.sh" "$debian/debian.tar" "$out/root.img"
}

debian=$(cached debian "" bootstrap_debian "$LAB_SUITE" "$PACKAGES")
inputs=$(cd "$ROOT/scripts/lab" && find make-root-image.sh root -type f -exec sha256sum {} + | sort)
folder=$(cached root-image "$inputs" make_image "$debian")
echo "$folder/root.img"
