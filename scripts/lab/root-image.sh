#!/usr/bin/env bash
# Prints the path of the lab's root image, building it first if it is not cached.
# It holds no Kubernetes, etcd or containerd: installing those is Slipway's job.

source "$(dirname "$0")/../lib/common.sh"
source "$ROOT/scripts/lib/cache.sh"
source "$ROOT/scripts/lib/debian.sh"

make_image() {
  local out=$1 debian=$2
  need_packages e2fsprogs
  say "making the lab's root image"
  touch "$out/root.img" # So that it belongs to us and not to root.
  as_root "$ROOT/scripts/lab/make-root-image.sh" "$debian/debian.tar" "$out/root.img"
}

debian=$("$ROOT/scripts/lab/debian-tree.sh")
inputs=$(cd "$ROOT/scripts/lab" && find make-root-image.sh root -type f -exec sha256sum {} + | sort)
folder=$(cached root-image "$inputs" make_image "$debian")
echo "$folder/root.img"
