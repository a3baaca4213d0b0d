# shellcheck shell=bash
# What `./dev package` makes, unpacked away from the checkout and used as its users would. Nothing is installed on
# this computer, and only the part `cluster` starts a machine.

source "$ROOT/scripts/lib/debian.sh"
source "$ROOT/tests/lab/lib/checkout.sh"
source "$ROOT/tests/lab/lib/shells.sh"

need_packages git lintian man-db groff-base bsdutils zsh fish bash-completion python3-jsonschema python3-yaml binutils
HERE=$WORK/package
RELEASE=$HERE/release DEB=$HERE/deb/usr TARBALL=$HERE/tarball
PREFIXES=("$DEB" "$TARBALL")

# fresh_folder NAME: empty for the whole of the scenario's.
fresh_folder() {
  rm -rf "${HERE:?}/$1"
  mkdir -p "$HERE/$1"
  cd "$HERE/$1" || exit
}

part_make() {
  fresh_folder ""
  committed_checkout >origin
  "$(<origin)/dev" package --out "$RELEASE"
  (cd "$RELEASE" && sha256sum --check --strict SHA256SUMS)
  expect_equal "the files with a checksum" "$(cut -c67- "$RELEASE/SHA256SUMS" | sort)" \
    "$(find "$RELEASE" -type f ! -name SHA256SUMS -printf '%f\n' | sort)"

  step "dpkg installs it into a root of its own, and tar unpacks it as the README says"
  mkdir -p deb/var/lib/dpkg "$TARBALL"
  dpkg --root="$PWD/deb" --log=/dev/null --force-depends --install "$RELEASE"/slipway_*.deb
  expect_equal "what dpkg finds changed" "$(dpkg --root="$PWD/deb" --verify slipway)" ""
  tar -xzf "$RELEASE"/slipway-*-linux-*.tar.gz -C "$TARBALL" --strip-components=1 --no-overwrite-dir
  cmp "$DEB/bin/slipway" "$TARBALL/bin/slipway"
  cmp "$DEB/bin/slipway" "$RELEASE"/slipway-*-linux-"$(dpkg --print-architecture)"
  figure "$(stat -c %s "$DEB/bin/slipway" "$RELEASE"/slipway-*-linux-*.tar.gz "$RELEASE"/slipway_*.deb |
    awk '{ size[NR] = $1 / 1e6 } END { printf "executable %.1f MB, tarball %.1f MB, .deb %.1f MB", size[1], size[2], size[3] }')"
}

part_clone() {
  fresh_folder elsewhere/deeper
  (umask 077 && git clone -q "file://$(<"$HERE/origin")" clone)
  expect_exit 1 clone/dev package --out "$HERE/tarball"
  expect_text output "holds something other than a release"
  touch clone/stray.cc
  expect_exit 1 clone/dev package
  expect_text output "not committed" stray.cc
  rm clone/stray.cc

  step "another folder, time, time zone and umask give the same bytes"
  (umask 077 && TZ=Pacific/Auckland clone/dev package)
  diff "$RELEASE/SHA256SUMS" clone/build/package/SHA256SUMS
  expect_no_text "$DEB/bin/slipway" "$(<"$HERE/origin")/src"

  step "the source archive is the commit"
  mkdir source
  tar -xzf "$RELEASE"/slipway-*-source.tar.gz -C source --strip-components=1
  diff -r --exclude=.git --exclude=build source clone
  rm -rf clone/build
}

part_lintian() {
  fresh_folder lintian
  expect_exit 0 lintian --allow-root --fail-on error,warning --display-info "$RELEASE"/slipway_*.deb
  expect_equal "lintian's errors, warnings and needless overrides" "$(grep -E '^[EW]:|-override' output || true)" ""
}

part_notices() {
  local notices=$TARBALL/share/doc/slipway/THIRD-PARTY-NOTICES package
  fresh_folder notices
  zcat "$DEB/share/doc/slipway/THIRD-PARTY-NOTICES.gz" | cmp - "$notices"
  cmp "$RELEASE/THIRD-PARTY-NOTICES" "$notices"
  for package in libc6-dev libstdc++-12-dev libssl-dev libsodium-dev libyaml-dev libexpat1-dev libarchive-dev zlib1g-dev \
    libcli11-dev libfmt-dev libboost1.81-dev nlohmann-json3-dev; do
    # shellcheck disable=SC2016 # These are dpkg's variables.
    expect_text "$notices" "  $(dpkg-query --show -f '${source:Package} ${source:Version}' "$package")"
    expect_equal "lines of $package's copyright file that the notices lack" \
      "$(grep -avxFf "$notices" "/usr/share/doc/$package/copyright" || true)" ""
  done
  expect_text "$notices" "Version 2.1, February 1999" "GCC RUNTIME LIBRARY EXCEPTION" "$(basename "$RELEASE"/*-source.tar.gz)"
  # Only the tests link these.
  expect_no_text "$notices" "  googletest " "  rapidcheck "
}

# The executable under the prefix of the caller.
installed() { env -i PATH="$prefix/bin:/usr/bin" HOME="$PWD" SLIPWAY_ARTIFACTS="$SLIPWAY_ARTIFACTS" slipway "$@"; }

part_commands() {
  local prefix example
  for prefix in "${PREFIXES[@]}"; do
    fresh_folder commands
    expect_exit 0 installed init --provider ssh
    expect_exit 0 installed validate
    expect_exit 0 installed explain kubelet.maxPods
    expect_text output 110
    expect_exit 0 installed render --out rendered --assets
    grep -rq -- --etcd-servers rendered/hosts
    { cat cluster.yaml && echo 'kubelet: {maxPods: 50}'; } >edited.yaml
    expect_exit 2 installed plan -f edited.yaml --from cluster.yaml --detailed-exitcode
    expect_text output "restart kubelet"

    step "the installed schema takes the installed examples, and refuses a misspelt key"
    for example in "$prefix"/share/doc/slipway/examples/*.yaml; do
      expect_exit 0 installed validate -f "$example"
      expect_exit 0 meets_schema "$prefix" "$example"
    done
    sed s/maxPods/maxPod/ edited.yaml >misspelt.yaml
    expect_exit 1 meets_schema "$prefix" misspelt.yaml
    expect_text output maxPod
  done

  step "it needs no other file"
  mkdir empty
  cp "$DEB/bin/slipway" cluster.yaml empty
  expect_exit 0 chroot empty /slipway validate
}

# meets_schema PREFIX FILE
meets_schema() {
  /usr/bin/python3 -c 'import json, sys, yaml; json.dump(yaml.safe_load(sys.stdin), sys.stdout)' <"$2" >instance.json
  /usr/bin/python3 -m jsonschema --instance instance.json "$1/share/slipway/cluster.schema.json"
}

part_manual() {
  local prefix command options
  fresh_folder manual
  expect_equal "groff's warnings" "$(groff -man -ww -z -Tutf8 "$TARBALL/share/man/man1/slipway.1" 2>&1)" ""
  expect_exit 0 lexgrog "$TARBALL/share/man/man1/slipway.1"
  expect_text output "slipway - create"
  for prefix in "${PREFIXES[@]}"; do
    LC_ALL=C.UTF-8 MANWIDTH=80 man -M "$prefix/share/man" slipway >page
    "$prefix/bin/slipway" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z][a-z-]*\) .*/\1/p' >commands
    expect_text commands apply
    while read -r command; do
      "$prefix/bin/slipway" "$command" --help >usage
      mapfile -t options < <(sed -nE '/--help/d; s/^  ((-[a-z], )?--[a-z-]+).*/\1/p' usage)
      awk -v heading="   $command" '/^ ? ? ?[^ ]/ { within = $0 == heading } within' page >section
      expect_text section "slipway $command" "${options[@]}"
    done <commands
  done
}

# completes TYPED EXPECTED: in the shell of the caller.
completes() { expect_equal "$shell's completion of '$1' under $prefix" "$(completed "$shell" "$prefix" "$1")" "$2"; }

part_completions() {
  local shell prefix
  fresh_folder completions
  cp "$ROOT/examples/ssh.yaml" "other file.yaml"
  cp "$ROOT/examples/local.yaml" cluster.yaml
  mkdir rendered
  for shell in bash zsh fish; do
    for prefix in "${PREFIXES[@]}" ""; do
      completes "slipway kubec" "slipway kubeconfig"
    done
    prefix=$DEB
    completes "slipway plan --deta" "slipway plan --detailed-exitcode"
    completes "slipway plan -o m" "slipway plan -o markdown"
    completes "slipway plan --output=j" "slipway plan --output=json"
    completes "slipway plan --output=json --from oth" "slipway plan --output=json --from other file.yaml"
    completes "slipway plan --file=clu" "slipway plan --file=cluster.yaml"
    completes "slipway apply --allow replace,d" "slipway apply --allow replace,delete"
    completes "slipway rotate enc" "slipway rotate encryption-key"
    completes "slipway init --name clu" "slipway init --name clu"
    completes "slipway explain kubelet.maxPo" "slipway explain kubelet.maxPods"
    completes "slipway ssh wor" "slipway ssh workers-"
    completes "slipway -f other\\ file.yaml ssh wor" "slipway -f other file.yaml ssh worker-"
    completes "slipway lab power-of" "slipway lab power-off"
    [[ $(completed "$shell" "$prefix" "slipway render --out ren") == "slipway render --out rendered"?(/) ]] ||
      fail "$shell does not complete a folder"
  done
}

part_cluster() {
  SLIPWAY=$DEB/bin/slipway
  no_cluster
  rm cluster.yaml
  slipway init --name packaged
  sed -i '/^machines:/,$d' cluster.yaml
  printf '%s\n' 'machines: {provider: local}' 'pools: {all: {roles: [control-plane, etcd, worker], count: 1}}' >>cluster.yaml
  bring_up
  nodes_ready 1
  expect_traffic all-1 all-1
  expect_equal "the host's agent" "$(on all-1 'sudo cat /opt/slipway/bin/slipway | sha256sum')" "$(sha256sum <"$SLIPWAY")"

  step "the tarball's executable finds nothing to do, and takes it away"
  SLIPWAY=$TARBALL/bin/slipway
  expect_converged
  slipway destroy --yes
}

vital_parts make
parts clone lintian notices commands manual completions cluster
