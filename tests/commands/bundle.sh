#!/usr/bin/env bash
# Usage: bundle.sh SLIPWAY
# Packing a bundle from a folder of stand-ins, and what the commands that take one refuse.

source "$(dirname "$0")/scratch.sh"
export SLIPWAY_ARTIFACTS=$scratch/artifacts
mkdir artifacts

# entries COMPONENT VERSION NAME...
entries() {
  local arch name path image=
  [[ $3 != image.tar ]] || image=slipway.test/$1:$2
  for arch in amd64 arm64; do
    for name in "${@:3}"; do
      path=$1-$name-$arch
      echo "$path" >"artifacts/$path"
      printf '{"component":"%s","version":"%s","arch":"%s","name":"%s","path":"%s","sha256":"%s","image":"%s"}\n' \
        "$1" "$2" "$arch" "$name" "$path" "$(sha256sum <"artifacts/$path" | cut -d' ' -f1)" "$image"
    done
  done
}
{
  entries kubernetes 1.34.3 kube-{apiserver,controller-manager,scheduler,proxy} kubelet
  entries etcd 3.6.1 etcd etcdctl etcdutl
  entries containerd 2.2.0 containerd containerd-shim-runc-v2 ctr
  entries runc 1.4.0 runc
  entries cni-plugins 1.9.0 bridge host-local loopback portmap
  entries slipway "$("$slipway" version -o json | jq -r .version)" slipway
  entries pause 1.0.0 image.tar
  entries coredns 1.12.0 image.tar
} | jq -s '{format: 1, artifacts: .}' >artifacts/index.json
printf '%s\n' 'apiVersion: slipway/v1' 'name: site' 'machines: {provider: local}' \
  'pools: {all: {roles: [control-plane, etcd, worker], count: 1}}' >cluster.yaml

step "a bundle has each architecture once, in any order, and tar can unpack it"
"$slipway" bundle --out both.tar --arch arm64,amd64 -o json >report.json
"$slipway" bundle --out again.tar --arch amd64 --arch arm64,arm64 --image slipway.test/pause:1.0.0
cmp both.tar again.tar
expect_json report.json ".sha256 == \"$(sha256sum <both.tar | cut -d' ' -f1)\"" '.artifacts | length == 38'
mkdir unpacked
tar -xf both.tar -C unpacked
(
  cd unpacked
  sha256sum --check --quiet slipway-bundle.json.sha256
  jq -r '.members | to_entries[] | "\(.value.sha256)  \(.key)"' slipway-bundle.json | sha256sum --check --quiet
)
cmp "$slipway" "$(find unpacked/programs -name slipway -size +1000k)"

step "mistakes are refused, and write nothing"
for mistake in '--arch riscv' '--image Not/An:image:' '--image=https://slipway.test/a'; do
  read -ra words <<<"$mistake"
  expect_exit 1 "$slipway" bundle --out none.tar "${words[@]}"
done
expect_exit 1 "$slipway" bundle --out none.tar --image ''
for out in '' artifacts cluster.yaml; do expect_exit 1 "$slipway" bundle --out "$out"; done
expect_exit 0 "$slipway" validate
[[ ! -e none.tar ]] || fail "a refused command wrote something"

step "a plan needs no source, but a bundle for its hosts"
"$slipway" bundle --out arm.tar --arch arm64
rm -r artifacts
expect_exit 2 "$slipway" plan --detailed-exitcode --bundle both.tar
expect_exit 1 "$slipway" plan --bundle arm.tar
expect_text output "the bundle arm.tar lacks" "for amd64"

step "every command that takes a bundle refuses a damaged one"
head -c 100000 both.tar >short.tar
for command in plan 'apply --yes' 'replace all-1 --yes' 'restore --yes'; do
  read -ra words <<<"$command"
  expect_exit 1 "$slipway" "${words[@]}" --bundle short.tar
  expect_text output "cannot use the bundle short.tar: it is cut short"
  expect_exit 1 "$slipway" "${words[@]}" --bundle ''
  expect_text output "it needs a file's name"
done
[[ ! -e labs ]] || fail "a refused command made a lab"
