# shellcheck shell=bash
# The HCL reader agrees with HashiCorp's parser, in npm's @cdktf/hcl2json. Needs no machine.

source "$ROOT/tests/lab/lib/servers.sh"

HCL2JSON_VERSION=0.21.0
GENERATED=500

modules=$(npm_package "@cdktf/hcl2json@$HCL2JSON_VERSION")
"$ROOT/scripts/build.sh" hcl-as-json
rm -rf "$WORK/hcl" && mkdir "$WORK/hcl"
cd "$WORK/hcl" || exit

# compare READER FILE...: leaves the counts in ./counts.
compare() { timeout 600 node "$ROOT/tests/hcl/compare.mjs" "$modules" "$@" >counts; }
reader=$ROOT/build/hcl-as-json

step "the importers' fixtures"
mapfile -t fixtures < <(find "$ROOT/src/import/testdata" -name '*.tf' -o -name '*.tfvars')
compare "$reader" "${fixtures[@]}"
# One is in the syntax of Terraform 0.11, which hcl2json no longer takes.
expect_json counts ".agreed == ${#fixtures[@]} - 1" '.refusedByTheirs == 1'
figure "fixtures: $(<counts)"

step "generated files"
node "$ROOT/tests/hcl/generate.mjs" 1 "$GENERATED" .
compare "$reader" valid-*.tf
expect_json counts ".agreed == $GENERATED" '.literals > 2000' '.expressions > 500'
figure "generated: $(<counts)"
compare "$reader" damaged-*.tf
expect_json counts ".refusedByBoth > $GENERATED / 2"
figure "damaged: $(<counts)"

step "a reader that misreads is found out"
printf '#!/bin/sh\n"%s" "$@" | sed s/first/last/\n' "$reader" >misreader
chmod +x misreader
expect_exit 1 compare ./misreader valid-0.tf
expect_json counts '.differed == 1'
