#!/usr/bin/env bash
# Usage: artifacts.sh [--lab-only]
# Assembles an artifact folder from Debian's and conda-forge's packages, and prints its path.
# Without micromamba, upstream's download sites take the place of conda-forge.
# With --lab-only, makes just the lab's kernel and root image, and prints their folder.
# scripts/lab/kind.sh says which kind of machine those are for, and SLIPWAY_LAB_LINKS where they are linked.

source "$(dirname "$0")/lib/common.sh"
source "$ROOT/scripts/lib/cache.sh"
source "$ROOT/scripts/lib/debian.sh"
source "$ROOT/scripts/lib/image.sh"
source "$ROOT/scripts/artifacts/components.sh"

read -ra KUBERNETES_VERSIONS <<<"${SLIPWAY_KUBERNETES_VERSIONS:-1.34.3}"
CNI_PLUGINS_VERSION=1.3.0
COREDNS_VERSION=1.8.4
HELM_VERSION=4.2.0
PAUSE_VERSION=1.0.0
RUNC_VERSION=1.4.1

# What the recipes share, and so what makes them stale besides their own code.
SHARED_INPUTS=$(
  echo "$LAB_SUITE $IMAGE_REGISTRY"
  declare -f publish publish_programs publish_image make_image add_program add_blob reproducible_tar
  cat "$ROOT/scripts/artifacts/pause.c"
)

component() {
  local name=$1
  shift
  cached "component-$name" "$SHARED_INPUTS" "${name//-/_}_component" "$@"
}

assemble() {
  local out=$1 part
  shift
  for part; do
    cp -al "$part/files/." "$out"
  done
  jq -s '{format: 1, artifacts: .}' "${@/%//index.jsonl}" >"$out/index.json"
}

case "$*" in
  "") command -v micromamba >/dev/null || source "$ROOT/scripts/artifacts/upstream.sh" ;;
  --lab-only) ;;
  *) die "usage: ./dev artifacts [--lab-only]" ;;
esac

need_packages iproute2 nftables openssh-client util-linux jq binutils openssl

# Slipway looks here when its artifact source has no `lab` component, and prefers what is in qemu/.
lab_links=${SLIPWAY_LAB_LINKS:-$CACHE_HOME/slipway/lab}
mkdir -p "$lab_links"
kind=$("$ROOT/scripts/lab/kind.sh")
if [[ $kind == qemu ]]; then
  need_packages qemu-system-x86
  images=$("$ROOT/scripts/lab/qemu-images.sh")
  lab_files=("$images"/{kernel,root.img,initramfs})
  ln -sfn "$images" "$lab_links/qemu"
  lab_links+=/qemu
else
  root_image=$("$ROOT/scripts/lab/root-image.sh")
  kernel=$("$ROOT/scripts/lab/kernel.sh")
  lab_files=("$kernel" "$root_image")
  ln -sf "${lab_files[@]}" "$lab_links"
  rm -f "$lab_links/qemu"
fi
if [[ $* == --lab-only ]]; then
  echo "$lab_links"
  exit
fi

parts=()
for version in "${KUBERNETES_VERSIONS[@]}"; do
  parts+=("$(component kubernetes "$version")")
done
for suite in ${SLIPWAY_ETCD_SUITES:-$LAB_SUITE}; do
  parts+=("$(component etcd "$suite")")
done
parts+=("$(component containerd)")
# conda-forge's needs the host to have libseccomp 2.6.
if [[ -n ${SLIPWAY_RUNC_SUITE:-} ]]; then
  parts+=("$(component debian-runc "$SLIPWAY_RUNC_SUITE")")
else
  parts+=("$(component runc "$RUNC_VERSION")")
fi
parts+=("$(component cni-plugins "$CNI_PLUGINS_VERSION")")
parts+=("$(component pause "$PAUSE_VERSION")")
parts+=("$(component coredns "$COREDNS_VERSION")")
parts+=("$(component busybox)")
parts+=("$(component node-exporter)")
parts+=("$(component helm "$HELM_VERSION")")
parts+=("$(component lab "${lab_files[@]}")")
cached artifacts "" assemble "${parts[@]}"
