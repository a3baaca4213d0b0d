# shellcheck shell=bash
# Without micromamba, these take the place of the recipes that use conda-forge: the same versions, from upstream's
# download sites. SLIPWAY_UPSTREAM_MIRROR names a server that has them under /HOST/PATH.

# download URL FILE CHECKSUM_URL: the checksum file has a bare digest, or a line that names the file.
download() {
  local base=${SLIPWAY_UPSTREAM_MIRROR:-https:/} sums expected
  need_packages curl ca-certificates
  say "fetching $base/$1"
  curl -fsSL --retry 2 --max-time 1800 -o "$2" "$base/$1"
  sums=$(curl -fsSL --retry 2 --max-time 60 "$base/$3")
  expected=$(awk -v name="${1##*/}" 'length($1) == 64 && (NF == 1 || $2 == name) && $1 ~ /^[0-9a-f]+$/ { print $1 }' <<<"$sums")
  [[ $(sha256sum <"$2") == "$expected  -" ]] || die "$base/$1 does not have the checksum that is published for it"
}

kubernetes_component() {
  local out=$1 version=$2 name url names=(kube-{apiserver,controller-manager,scheduler,proxy} kubelet kubectl kubeadm)
  for name in "${names[@]}"; do
    url=dl.k8s.io/release/v$version/bin/linux/amd64/$name
    download "$url" "$name" "$url.sha256"
  done
  publish_programs "$out" kubernetes "$version" "${names[@]}"
}

runc_component() {
  local out=$1 version=$2 release=github.com/opencontainers/runc/releases/download/v$2
  download "$release/runc.amd64" runc "$release/runc.sha256sum"
  publish_programs "$out" runc "$version" runc
}

cni_plugins_component() {
  local out=$1 version=$2 url=github.com/containernetworking/plugins/releases/download/v$2/cni-plugins-linux-amd64-v$2.tgz
  download "$url" plugins.tgz "$url.sha256"
  tar -xf plugins.tgz
  publish_programs "$out" cni-plugins "$version" bridge host-local loopback portmap
}

coredns_component() {
  local out=$1 version=$2 url=github.com/coredns/coredns/releases/download/v$2/coredns_$2_linux_amd64.tgz
  download "$url" coredns.tgz "$url.sha256"
  tar -xf coredns.tgz
  unpack_debian_packages "$LAB_SUITE" libc libc6
  add_program rootfs coredns /coredns libc
  publish_image "$out" coredns "$version" '{"Entrypoint":["/coredns"]}'
}

helm_component() {
  local out=$1 version=$2 url=get.helm.sh/helm-v$2-linux-amd64.tar.gz
  download "$url" helm.tgz "$url.sha256"
  tar -xf helm.tgz
  publish_programs "$out" helm "$version" linux-amd64/helm
}
