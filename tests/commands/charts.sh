#!/usr/bin/env bash
# Usage: charts.sh SLIPWAY HELM FOLDER
# Helm renders the catalogue's own charts with the values that Slipway derives. FOLDER holds each chart, unpacked under
# its name, as `helm pull --untar` leaves it. One that is missing is skipped.

source "$(dirname "$0")/../../scripts/lib/common.sh"
source "$ROOT/tests/lab/lib/checks.sh"
(($# == 3)) || die "usage: charts.sh SLIPWAY HELM FOLDER"
slipway=$1 helm=$2 charts=$3
out=$(mktemp -d)
trap 'rm -rf "$out"' EXIT

# field FILE NAME
field() { sed -n "s/^$2: //p" "$1" | tr -d '"'; }

rendered=0
for file in "$ROOT"/src/render/addons/testdata/*.yaml; do
  folder=$out/$(basename "$file" .yaml)
  "$slipway" render -f "$file" --out "$folder" >/dev/null 2>&1 || fail "$file does not render"
  for release in "$folder"/addons/*/release.yaml; do
    chart=$(field "$release" chart)
    if [[ ! -d $charts/$chart ]]; then
      step "skipped: $chart, which is not in $charts"
      continue
    fi
    "$helm" template "$(field "$release" release)" "$charts/$chart" --namespace "$(field "$release" namespace)" \
      --kube-version 1.34.3 --values "${release%/*}/values.yaml" >"$out/objects.yaml" || fail "$chart, for $file"
    expect_text "$out/objects.yaml" "kind: "
    rendered=$((rendered + 1))
  done
done
((rendered > 0)) || fail "$charts holds none of the charts"
figure "$rendered releases were rendered"
