#!/usr/bin/env bash
# Prints the path of the lab's cloud image, building it first if it is not cached.
# It is the root image as a cloud would offer it: cloud-init gives it its name and all of its keys.

source "$(dirname "$0")/../lib/common.sh"
source "$ROOT/scripts/lib/cache.sh"
source "$ROOT/scripts/lib/debian.sh"

make_cloud_image() {
  local out=$1 debian=$2
  need_packages e2fsprogs
  say "making the lab's cloud image"
  touch "$out/cloud.img" # So that it belongs to us and not to root.
  as_root "$ROOT/scripts/lab/make-cloud-image.sh" "$debian/debian.tar" "$out/cloud.img"
}

debian=$("$ROOT/scripts/lab/debian-tree.sh" cloud-init)
inputs=$(cd "$ROOT/scripts/lab" && find make-{root,cloud}-image.sh root cloud -type f -exec sha256sum {} + | sort)
folder=$(cached cloud-image "$inputs" make_cloud_image "$debian")
echo "$folder/cloud.img"
