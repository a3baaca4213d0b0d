#!/usr/bin/env bash
# Usage: generate.sh ETCD KUBELET KUBE_PROXY KUBE_SCHEDULER
# Rewrites src/spec/tables/. The arguments are git clones of etcd-io/etcd and of those three repositories of
# kubernetes. See docs/tables.md.
#
# Every source prints facts, one a line: KIND NAME COMPONENT MINOR [LOCKED_VALUE].

source "$(dirname "$0")/../lib/common.sh"
source "$ROOT/scripts/lib/cache.sh"
source "$ROOT/scripts/lib/debian.sh"
source "$ROOT/scripts/artifacts/components.sh"
source "$ROOT/scripts/tables/binaries.sh"
source "$ROOT/scripts/tables/sources.sh"

export LC_ALL=C
HERE=$ROOT/scripts/tables
KUBERNETES_RUN=(1.32.3 1.33.4 1.34.3)
KUBERNETES_READ=(1.35 1.36 1.37)
ETCD_READ=(3.5 3.6 3.7)

all_facts() {
  local version minor probed inputs
  inputs=$(cat "$HERE"/{binaries.sh,hidden.txt} | digest)
  for version in "${KUBERNETES_RUN[@]}"; do
    probed=$(cached tables "$inputs" probe_kubernetes "$version")
    cat "$probed/facts"
  done
  awk -v minors="${KUBERNETES_READ[*]}" -f "$HERE/carry.awk" "$probed/facts" "$HERE/changes.txt"
  for minor in "${KUBERNETES_RUN[@]%.*}" "${KUBERNETES_READ[@]}"; do
    config_fields "$2" kubelet "$minor" v1beta1 KubeletConfiguration
    config_fields "$3" kube-proxy "$minor" v1alpha1 KubeProxyConfiguration
    config_fields "$4" kube-scheduler "$minor" v1 KubeSchedulerConfiguration
  done
  probed=$(cached tables "$inputs" probe_etcd)
  cat "$probed/facts"
  for minor in "${ETCD_READ[@]}"; do etcd_names "$1" "$minor"; done
}

# write_table KIND FILE
write_table() {
  {
    echo '// Written by scripts/tables/generate.sh. Each line is NAME FIRST LAST COMPONENTS [LOCKED_VALUE].'
    echo 'R"('
    grep "^$1 " <<<"$facts" | sort -u | sort -k2,3 -k4,4V | awk -f "$HERE/spans.awk" | sort
    echo ')"'
  } >"$ROOT/src/spec/tables/$2"
}

(($# == 4)) || die "usage: generate.sh ETCD KUBELET KUBE_PROXY KUBE_SCHEDULER"
facts=$(all_facts "$@")
write_table flag flags.inc
write_table gate feature_gates.inc
write_table plugin admission_plugins.inc
write_table controller controllers.inc
write_table field config_fields.inc
