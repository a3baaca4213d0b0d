# shellcheck shell=bash
# Container images made from plain files, with no registry and no container engine.

# make_image OUTPUT.tar ROOTFS CONFIG REFERENCE...
#
# Writes an OCI archive of one uncompressed layer, which `ctr images import` loads under each
# REFERENCE. CONFIG is the image's run configuration in JSON, such as {"Entrypoint":["/pause"]}.
# The same files always give the same bytes.
make_image() {
  local output=$1 rootfs=$2 config=$3 layout layer config_blob manifest
  local media=application/vnd.oci.image
  shift 3
  layout=$(mktemp -d -p .)
  mkdir -p "$layout/blobs/sha256"
  layer=$(reproducible_tar "$rootfs" | add_blob "$layout" "$media.layer.v1.tar")
  config_blob=$(jq -cn --argjson config "$config" --argjson layer "$layer" \
    '{architecture: "amd64", os: "linux", config: $config,
      rootfs: {type: "layers", diff_ids: [$layer.digest]}}' |
    add_blob "$layout" "$media.config.v1+json")
  manifest=$(jq -cn --arg type "$media.manifest.v1+json" --argjson config "$config_blob" \
    --argjson layer "$layer" \
    '{schemaVersion: 2, mediaType: $type, config: $config, layers: [$layer]}' |
    add_blob "$layout" "$media.manifest.v1+json")
  jq -cn --argjson manifest "$manifest" \
    '{schemaVersion: 2,
      manifests: [$manifest + {annotations: {"io.containerd.image.name": $ARGS.positional[]}}]}' \
    --args "$@" >"$layout/index.json"
  echo '{"imageLayoutVersion":"1.0.0"}' >"$layout/oci-layout"
  reproducible_tar "$layout" >"$output"
  rm -rf "$layout"
}

# add_program ROOTFS PROGRAM PATH LIBC
#
# Copies PROGRAM to PATH in ROOTFS, with the dynamic loader and the libraries that it needs.
# Those come from LIBC, a folder that holds an unpacked libc6 package.
add_program() {
  local rootfs=$1 program=$2 path=$3 libraries=$4/usr/lib/x86_64-linux-gnu loader library
  install -D -m 755 "$program" "$rootfs$path"
  loader=$(readelf -lW "$program" 2>/dev/null | sed -n 's/.*interpreter: \(.*\)]/\1/p')
  [[ -n $loader ]] || return 0
  install -D -m 755 "$libraries/${loader##*/}" "$rootfs$loader"
  for library in $(readelf -dW "$program" 2>/dev/null | sed -n 's/.*(NEEDED).*\[\(.*\)]/\1/p'); do
    install -D -m 755 "$libraries/$library" "$rootfs/lib/x86_64-linux-gnu/$library"
  done
}

reproducible_tar() {
  find "$1" -mindepth 1 -printf '%P\0' | LC_ALL=C sort -z |
    tar -c -C "$1" --null --no-recursion -T - --format=gnu --mtime=@0 --owner=0 --group=0 \
      --numeric-owner
}

# Stores standard input in an image layout, and prints its descriptor.
add_blob() {
  local blobs=$1/blobs/sha256 type=$2 sum
  cat >"$blobs/new"
  sum=$(sha256sum <"$blobs/new" | cut -d' ' -f1)
  mv "$blobs/new" "$blobs/$sum"
  jq -cn --arg type "$type" --arg sum "$sum" --argjson size "$(stat -c %s "$blobs/$sum")" \
    '{mediaType: $type, digest: "sha256:\($sum)", size: $size}'
}
