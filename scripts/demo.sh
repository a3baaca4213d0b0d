#!/usr/bin/env bash
# Creates the cluster of examples/local.yaml, shows a pod answering through a Service, and leaves it running.
# `./dev demo` calls this with SLIPWAY and SLIPWAY_ARTIFACTS.

source "$(dirname "$0")/lib/common.sh"

file=$ROOT/examples/local.yaml
export KUBECONFIG=$ROOT/build/demo.kubeconfig

kubectl=$SLIPWAY_ARTIFACTS/$(jq -er '[.artifacts[] | select(.name == "kubectl")] | last | .path' "$SLIPWAY_ARTIFACTS/index.json")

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
