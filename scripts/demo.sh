#!/usr/bin/env bash
# Creates the cluster of examples/local.yaml, shows a pod answering through a Service, and leaves it running.
# `./dev demo` calls this with SLIPWAY set, and SLIPWAY_ARTIFACTS where the artifact folder could be made.

source "$(dirname "$0")/lib/common.sh"

((EUID == 0)) || die "local machines need root: run 'sudo ./dev demo'"
file=$ROOT/examples/local.yaml
export KUBECONFIG=$ROOT/build/demo.kubeconfig

if [[ -n ${SLIPWAY_ARTIFACTS:-} && -f $SLIPWAY_ARTIFACTS/index.json ]]; then
  kubectl=$SLIPWAY_ARTIFACTS/$(jq -er '[.artifacts[] | select(.name == "kubectl")] | last | .path' "$SLIPWAY_ARTIFACTS/index.json")
else
  die "lab machines reach no image registry, so the demo needs an artifact folder with images." \
    "Put micromamba on the PATH, or set SLIPWAY_ARTIFACTS."
fi

"$SLIPWAY" apply -f "$file" --yes
(umask 077 && "$SLIPWAY" kubeconfig -f "$file" >"$KUBECONFIG")
"$kubectl" apply -f "$ROOT/scripts/demo-workload.yaml"
"$kubectl" rollout status deployment/hello --timeout=300s
"$kubectl" get nodes
"$kubectl" get pods -o wide

say "fetching http://hello/ from a pod"
# shellcheck disable=SC2016 # The pod's shell expands it.
"$kubectl" exec deployment/hello -- sh -c 'for try in $(seq 60); do timeout 5 wget -qO- http://hello/ && exit; sleep 1; done; exit 1'

cat <<TEXT

The cluster is running. To use it:

  export KUBECONFIG=$KUBECONFIG SLIPWAY_ARTIFACTS=$SLIPWAY_ARTIFACTS
  $kubectl get nodes
  $SLIPWAY status -f $file

To remove it:

  $SLIPWAY destroy -f $file
TEXT
