# shellcheck shell=bash
# The Debian package. Needs VERSION, ARCH, COMMIT and SOURCE_DATE_EPOCH.

# source_list LINKED_PACKAGES PATTERN: "a (= 1), b (= 2)".
source_list() { awk -v pattern="$2" '$1 ~ pattern && !seen[$1]++ { printf "%s%s (= %s)", n++ ? ", " : "", $1, $2 }' "$1"; }

# make_deb PREFIX LINKED_PACKAGES SCRATCH FILE
make_deb() {
  local linked=$2 tree=$3 share=$3/usr/share doc=$3/usr/share/doc/slipway maintainer
  maintainer=$(git log -1 --no-show-signature --format='%cn <%ce>')
  mkdir -p "$tree/DEBIAN"
  cp -r "$1" "$tree/usr"

  # Where and how Debian wants things.
  mv "$share/zsh/site-functions" "$share/zsh/vendor-completions"
  rm "$doc/LICENSE"
  install -m 644 "$ROOT/scripts/package/copyright" "$doc/copyright"
  install -D -m 644 "$ROOT/scripts/package/lintian-overrides" "$share/lintian/overrides/slipway"
  printf '%s\n' "slipway ($VERSION) unstable; urgency=medium" "" "  * Built from commit $COMMIT." "" \
    " -- $maintainer  $(date -R -d "@$SOURCE_DATE_EPOCH")" >"$doc/changelog"
  gzip -9n "$share/man/man1/slipway.1" "$doc/changelog" "$doc/THIRD-PARTY-NOTICES"

  (cd "$tree" && find usr -type f | sort | xargs -d '\n' md5sum >DEBIAN/md5sums)
  # The size is counted from the files, since du's depends on the filesystem.
  cat >"$tree/DEBIAN/control" <<CONTROL
Package: slipway
Version: $VERSION
Architecture: $ARCH
Maintainer: $maintainer
Installed-Size: $(find "$tree/usr" -type f -printf '%s\n' | awk '{ sum += int(($1 + 1023) / 1024) } END { print sum }')
Depends: openssh-client
Recommends: ca-certificates
Built-Using: $(source_list "$linked" '^(glibc|gcc-)')
Static-Built-Using: $(source_list "$linked" .)
Section: admin
Priority: optional
Description: create and look after a Kubernetes cluster, from one file
 Slipway makes a cluster of upstream Kubernetes what one file says: machines,
 certificates, etcd, control plane, nodes and add-ons. It says what a change
 will cost before making it, and can be stopped at any point and run again.
 .
 The executable is static, because it also copies itself to each host and runs
 there as the agent.
CONTROL
  # Older files would keep their own times.
  find "$tree" -exec touch -d "@$SOURCE_DATE_EPOCH" {} +
  dpkg-deb --build --root-owner-group -Zxz -z6 --threads-max=1 "$tree" "$4" >/dev/null
}
