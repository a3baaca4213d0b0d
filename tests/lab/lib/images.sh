# shellcheck shell=bash
# Images of single programs, for add-ons to run.

source "$ROOT/tests/lab/lib/servers.sh"

entrypoint_image_recipe() {
  local out=$1 program=$2 libc=$3 name=${2##*/}
  add_program rootfs "$program" "/$name" "$libc"
  strip "rootfs/$name"
  make_image "$out/image.tar" rootfs "{\"Entrypoint\":[\"/$name\"]}" "slipway.test/$name:lab"
}

# load_program PROGRAM HOST...: those hosts get the image slipway.test/NAME:lab, which runs it.
load_program() {
  local program=$1 libc folder host
  shift
  libc=$(debian_package libc6)
  folder=$(cached "image-${program##*/}" "$(declare -f make_image add_program)" entrypoint_image_recipe "$program" "$libc")
  for host; do
    timeout 600 "$SLIPWAY" ssh "$host" -- 'sudo /opt/slipway/bin/ctr -n k8s.io images import -' <"$folder/image.tar"
  done
}
