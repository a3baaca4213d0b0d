#!/usr/bin/env bash
# Usage: package.sh [--out FOLDER] [--with-glibc-source]
# Makes a release of the commit that is checked out, and prints its folder. One commit and one set of Debian's
# packages always give the same bytes.

source "$(dirname "$0")/lib/common.sh"
source "$ROOT/scripts/lib/debian.sh"
source "$ROOT/scripts/package/notices.sh"
source "$ROOT/scripts/package/deb.sh"

out=$ROOT/build/package with_glibc_source=
while (($#)); do
  case $1 in
    --out)
      [[ -n ${2:-} ]] || die "--out needs a folder"
      out=$(realpath -m -- "$2")
      shift
      ;;
    --with-glibc-source) with_glibc_source=1 ;;
    *) die "usage: ./dev package [--out FOLDER] [--with-glibc-source]" ;;
  esac
  shift
done

command -v dpkg-deb >/dev/null || die "packaging needs Debian, whose packages say what is linked in and under which terms"
need_packages git jq xz-utils
cd "$ROOT"
[[ -e .git ]] || die "a release is made from a git checkout; \`./dev build slipway\` needs none"
# The source archive must be what the executable was built from.
[[ -z $(git status --porcelain) ]] || die "a release is made from a commit, and these are not committed:"$'\n'"$(git status --short)"
[[ ! -e $out || -f $out/SHA256SUMS || -z $(ls -A "$out") ]] || die "$out holds something other than a release"

scripts/build.sh slipway
SOURCE_DATE_EPOCH=$(git log -1 --no-show-signature --format=%ct)
export SOURCE_DATE_EPOCH LC_ALL=C TZ=UTC
unset GZIP TAR_OPTIONS XZ_OPT XZ_DEFAULTS
COMMIT=$(git rev-parse HEAD)
ARCH=$(dpkg --print-architecture)
VERSION=$(build/slipway version -o json | jq -er .version)
# Any other commit sorts before the release that it leads to.
[[ -n $(git tag --points-at HEAD --list "v$VERSION") ]] ||
  VERSION+="~git$(date -d "@$SOURCE_DATE_EPOCH" +%Y%m%d%H%M%S).${COMMIT:0:12}"
SOURCE_ARCHIVE=slipway-$VERSION-source.tar.gz

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# put PATH COMMAND...: keeps what the command prints.
put() {
  mkdir -p "$(dirname "$1")"
  "${@:2}" >"$1"
}

# stage PREFIX LINKED_PACKAGES: everything, laid out as under /usr/local.
stage() {
  local slipway=$1/bin/slipway share=$1/share
  install -D build/slipway "$slipway"
  put "$share/man/man1/slipway.1" "$slipway" manual
  put "$share/bash-completion/completions/slipway" "$slipway" completion bash
  put "$share/zsh/site-functions/_slipway" "$slipway" completion zsh
  put "$share/fish/vendor_completions.d/slipway.fish" "$slipway" completion fish
  put "$share/slipway/cluster.schema.json" "$slipway" schema
  put "$share/doc/slipway/THIRD-PARTY-NOTICES" third_party_notices "$2"
  git archive HEAD README.md LICENSE docs examples | tar -x -C "$share/doc/slipway"
  chmod -R u=rwX,go=rX "$1"
}

name=slipway-$VERSION-linux-$ARCH release=$scratch/release
linked_packages build slipway >"$scratch/linked"
stage "$scratch/$name" "$scratch/linked"
install -D build/slipway "$release/$name"
tar -c -C "$scratch" --format=gnu --sort=name --mtime="@$SOURCE_DATE_EPOCH" --owner=0 --group=0 --numeric-owner "$name" |
  gzip -9n >"$release/$name.tar.gz"
make_deb "$scratch/$name" "$scratch/linked" "$scratch/deb" "$release/slipway_${VERSION}_$ARCH.deb"
git -c tar.umask=022 archive --prefix="slipway-$VERSION/" HEAD | gzip -9n >"$release/$SOURCE_ARCHIVE"
# Beside the bare executable, which has nowhere else for them.
cp LICENSE "$scratch/$name/share/doc/slipway/THIRD-PARTY-NOTICES" "$release"

glibc=$(linked_version "$scratch/linked" glibc)
if [[ -n $with_glibc_source ]]; then
  (cd "$release" && apt-get -qq -o "APT::Sandbox::User=$(id -un)" download "glibc-source=$glibc" >&2) ||
    die "the mirror no longer has the source of glibc $glibc: upgrade libc6-dev, delete build/slipway and try again"
else
  say "whoever hands this out must offer the source of glibc $glibc beside it; --with-glibc-source adds that"
fi
(cd "$release" && sha256sum -- * >../SHA256SUMS)

if [[ -f $out/SHA256SUMS ]]; then (cd "$out" && cut -c67- SHA256SUMS | grep -v / | xargs -r -d '\n' rm -f --); fi
mkdir -p "$out"
cp "$scratch/SHA256SUMS" "$release"/* "$out"
printf '%s\n' "$out"
