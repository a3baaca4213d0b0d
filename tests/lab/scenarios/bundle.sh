# shellcheck shell=bash
# A bundle that was made from a registry and a download server installs a cluster after both have stopped.

source "$ROOT/tests/lab/lib/servers.sh"

# There is no lab yet when these run, so they are on this computer's loopback, which no machine can reach.
REGISTRY=127.0.0.1:15000
DOWNLOADS=127.0.0.1:15080
serve() { timeout 30m "${@:2}" >>"$1.log" 2>&1 & }
in_lab() { "$@"; }

# shellcheck disable=SC2034 # For deploy.
IMAGE=$REGISTRY/own/web:1
# The offline site's computer has downloaded nothing.
export XDG_CACHE_HOME=$PWD/offline-cache

pack() { XDG_CACHE_HOME=$PWD/online-cache slipway bundle "$@"; }
is_down() { ! lab_curl --insecure -o /dev/null "$1"; }

# push_index REPOSITORY TAG: makes the tag an index, whose first entry is for arm64. Prints its digest.
push_index() {
  local api=https://$REGISTRY/v2/$1/manifests type=application/vnd.oci.image arch
  registry_curl -H "Accept: $type.manifest.v1+json" -o amd64.json "$api/$2"
  jq -c '.annotations = {other: "platform"}' amd64.json >arm64.json
  registry_curl -H "Content-Type: $type.manifest.v1+json" -T arm64.json "$api/arm64"
  for arch in arm64 amd64; do
    jq -n --arg type "$type.manifest.v1+json" --arg arch "$arch" --argjson size "$(stat -c %s "$arch.json")" \
      --arg digest "sha256:$(sha256sum <"$arch.json" | cut -d' ' -f1)" \
      '{mediaType: $type, $digest, $size, platform: {os: "linux", architecture: $arch}}'
  done | jq -s --arg type "$type.index.v1+json" '{schemaVersion: 2, mediaType: $type, manifests: .}' >index.json
  registry_curl -H "Content-Type: $type.index.v1+json" -T index.json "$api/$2"
  echo "sha256:$(sha256sum <index.json | cut -d' ' -f1)"
}

# Of the images, the download server has only pause.
start_downloads() {
  need_packages python3
  mkdir downloads
  ln -s "$SLIPWAY_ARTIFACTS"/*/ downloads/
  jq '.artifacts |= map(select(.image == null or .component == "pause"))' "$SLIPWAY_ARTIFACTS/index.json" >downloads/index.json
  serve downloads python3 -m http.server --bind "${DOWNLOADS%:*}" --directory downloads "${DOWNLOADS#*:}"
  wait_for 30 lab_curl --fail -o /dev/null "http://$DOWNLOADS/index.json"
}

part_pack() {
  local digest
  no_cluster
  make_ca ca
  make_leaf servers ca IP:127.0.0.1
  new_registry_password
  start_registry
  start_downloads
  push_image "$(program_image kube-scheduler)" k8s/kube-scheduler lab
  push_image "$SLIPWAY_ARTIFACTS"/coredns/*/image.tar dns/coredns lab
  push_image "$SLIPWAY_ARTIFACTS"/busybox/*/image.tar own/web 1
  push_image "$SLIPWAY_ARTIFACTS"/busybox/*/image.tar own/later 1
  push_index own/web 1
  digest=$(push_index dns/coredns lab)
  sed "s/@downloads@/$DOWNLOADS/; s/@registry@/$REGISTRY/g; s/@digest@/$digest/" "$ROOT/tests/lab/clusters/bundle.yaml" >cluster.yaml

  pack --out site.tar --image "$IMAGE"
  rm -r online-cache
  pack --out again.tar --image "$IMAGE"
  cmp site.tar again.tar
  pack --out again.tar --image "$IMAGE" --image "$REGISTRY/own/later:1"
  figure "the bundle has $(tar -tf site.tar | wc -l) members and $(($(stat -c %s site.tar) >> 20)) MiB"
}

part_offline() {
  wait_for 30 is_down "https://$REGISTRY/v2/"
  wait_for 30 is_down "http://$DOWNLOADS/index.json"
  rm -rf online-cache registry
  mkdir -p offline-cache/slipway/lab
  ln -sf "$(artifact kernel)" "$(artifact root.img)" offline-cache/slipway/lab/
  expect_exit 1 slipway plan
}

part_refusals() {
  head -c -100000 site.tar >bad.tar
  expect_exit 1 slipway apply --yes --bundle bad.tar
  expect_text output "it is cut short"
  cp site.tar bad.tar
  printf damage | dd of=bad.tar bs=1 seek=100000000 conv=notrunc status=none
  expect_exit 1 slipway apply --yes --bundle bad.tar
  expect_text output "is damaged: its SHA-256"
  rm bad.tar
  sed 's/kube-scheduler:lab/kube-scheduler:other/' cluster.yaml >other.yaml
  expect_exit 1 slipway apply -f other.yaml --yes --bundle site.tar
  expect_text output "the bundle lacks" "k8s/kube-scheduler:other"
  [[ ! -d $SLIPWAY_LAB_DIR/offline ]] || fail "a machine was made"
}

part_install() {
  slipway apply --yes --bundle site.tar
  slipway kubeconfig >admin.conf
  nodes_ready 2
}

part_workload() {
  deploy left ""
  wait_for 240 rolled_out left
  wait_for 120 fetches left left
}

part_no_change() {
  expect_exit 0 slipway plan --detailed-exitcode --bundle site.tar
  rm -r offline-cache/slipway/downloads
  expect_converged
}

part_next_bundle() {
  slipway apply --yes --bundle again.tar --max-impact live
  IMAGE=$REGISTRY/own/later:1 deploy later ""
  wait_for 240 rolled_out later
  expect_converged
}

part_replace() {
  rm -r offline-cache/slipway/downloads
  slipway replace workers-1 --yes --allow replace --bundle again.tar
  wait_for 240 rolled_out left
  wait_for 240 fetches left later
  expect_converged
}

vital_parts pack offline
parts refusals
vital_parts install
parts workload no_change next_bundle replace
