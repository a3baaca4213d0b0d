# shellcheck shell=bash
# One recipe for each component of the artifact folder, to be run through `cached`. Each writes
# OUT/files/COMPONENT/VERSION/NAME, and describes those files in OUT/index.jsonl.

# Pods name images by these references. Nothing resolves .test, so they can never be pulled.
IMAGE_REGISTRY=slipway.test

kubernetes_component() {
  local out=$1 version=$2
  unpack_conda_packages conda kubernetes-{server,node,client}"==$version"
  publish_programs "$out" kubernetes "$version" \
    conda/bin/{kube-apiserver,kube-controller-manager,kube-scheduler,kubelet,kube-proxy,kubectl,kubeadm}
}

etcd_component() {
  local out=$1 suite=$2 version
  unpack_debian_packages "$suite" debian etcd-server etcd-client
  version=$(debian_package_version etcd-server)
  publish_programs "$out" etcd "$version" debian/usr/bin/{etcd,etcdctl,etcdutl}
}

containerd_component() {
  local out=$1 version
  unpack_debian_packages "$LAB_SUITE" debian containerd
  version=$(debian_package_version containerd)
  publish_programs "$out" containerd "$version" \
    debian/usr/bin/{containerd,containerd-shim-runc-v2,ctr}
}

node_exporter_component() {
  local out=$1 version
  unpack_debian_packages "$LAB_SUITE" debian prometheus-node-exporter
  version=$(debian_package_version prometheus-node-exporter)
  mv debian/usr/bin/prometheus-node-exporter node_exporter
  publish_programs "$out" node-exporter "$version" node_exporter
}

helm_component() {
  local out=$1 version=$2
  unpack_conda_packages conda "kubernetes-helm==$version"
  publish_programs "$out" helm "$version" conda/bin/helm
}

runc_component() {
  local out=$1 version=$2
  unpack_conda_packages conda "runc==$version"
  publish_programs "$out" runc "$version" conda/bin/runc
}

debian_runc_component() {
  local out=$1 suite=$2 version
  unpack_debian_packages "$suite" debian runc
  version=$(debian_package_version runc)
  publish_programs "$out" runc "$version" debian/usr/sbin/runc
}

cni_plugins_component() {
  local out=$1 version=$2
  unpack_conda_packages conda "cni-plugins==$version"
  publish_programs "$out" cni-plugins "$version" conda/lib/cni/{bridge,host-local,loopback,portmap}
}

pause_component() {
  local out=$1 version=$2
  need_packages gcc libc6-dev
  mkdir rootfs
  gcc -Os -static -s -Wall -Werror -Wl,--gc-sections,--build-id=none -o rootfs/pause \
    "$ROOT/scripts/artifacts/pause.c"
  publish_image "$out" pause "$version" '{"Entrypoint":["/pause"],"User":"65535:65535"}'
}

coredns_component() {
  local out=$1 version=$2
  unpack_conda_packages conda "coredns==$version"
  unpack_debian_packages "$LAB_SUITE" libc libc6
  add_program rootfs conda/bin/coredns /coredns libc
  publish_image "$out" coredns "$version" '{"Entrypoint":["/coredns"]}'
}

busybox_component() {
  local out=$1 version applet
  unpack_debian_packages "$LAB_SUITE" debian busybox-static
  version=$(debian_package_version busybox-static)
  install -D debian/usr/bin/busybox rootfs/bin/busybox
  for applet in $(rootfs/bin/busybox --list); do
    [[ $applet == busybox ]] || ln -s busybox "rootfs/bin/$applet"
  done
  install -d rootfs/etc rootfs/root
  install -d -m 1777 rootfs/tmp
  printf '%s\n' root:x:0:0::/root:/bin/sh nobody:x:65534:65534::/:/bin/false >rootfs/etc/passwd
  printf '%s\n' root:x:0: nogroup:x:65534: >rootfs/etc/group
  publish_image "$out" busybox "$version" '{"Cmd":["sh"],"Env":["PATH=/bin"]}' latest
}

lab_component() {
  local out=$1 file
  for file in "${@:2}"; do
    publish "$out" lab 1 "$file"
  done
}

unpack_conda_packages() {
  local destination=$PWD/$1
  shift
  say "fetching $*"
  micromamba create -q -y --no-deps --always-copy -p "$destination" -c conda-forge "$@"
}

# publish OUT COMPONENT VERSION FILE [IMAGE]
# A hard link costs nothing and keeps a sparse file sparse.
publish() {
  local out=$1 component=$2 version=$3 file=$4 image=${5:-} name=${4##*/} sum
  mkdir -p "$out/files/$component/$version"
  ln "$file" "$out/files/$component/$version/$name"
  sum=$(openssl dgst -sha256 -r "$file" | cut -d' ' -f1)
  jq -cn --arg component "$component" --arg version "$version" --arg name "$name" \
    --arg sha256 "$sum" --argjson size "$(stat -c %s "$file")" --arg image "$image" \
    '{$component, $version, arch: "amd64", $name, path: "\($component)/\($version)/\($name)",
      $sha256, $size} + if $image == "" then {} else {$image} end' >>"$out/index.jsonl"
}

# publish_programs OUT COMPONENT VERSION PROGRAM...
# Stripped, because every byte crosses SSH into a slow machine.
publish_programs() {
  local out=$1 component=$2 version=$3 program stripped
  shift 3
  mkdir -p stripped
  for program; do
    stripped=stripped/${program##*/}
    install -m 755 "$program" "$stripped"
    # Most come stripped already, with section tables that strip cannot read.
    if [[ $(readelf -SW "$stripped" 2>/dev/null) == *.symtab* ]]; then strip "$stripped"; fi
    publish "$out" "$component" "$version" "$stripped"
  done
}

# publish_image OUT COMPONENT VERSION CONFIG [OTHER_TAG...]
# The image's files are in ./rootfs.
publish_image() {
  local out=$1 component=$2 version=$3 config=$4 repository=$IMAGE_REGISTRY/$2
  shift 4
  make_image image.tar rootfs "$config" "$repository:$version" "${@/#/$repository:}"
  publish "$out" "$component" "$version" image.tar "$repository:$version"
}
