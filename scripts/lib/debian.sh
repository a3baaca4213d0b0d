# shellcheck shell=bash
# Debian packages: installing this machine's, and fetching those of a newer release.

# Names the release that lab machines run and that their programs come from.
use_lab_suite() {
  LAB_SUITE=$1
  LAB_KEYRING=/usr/share/keyrings/debian-archive-$LAB_SUITE-automatic.gpg
}
use_lab_suite trixie

# Installs those of the given packages that are missing.
need_packages() {
  local installed package missing=()
  command -v dpkg-query >/dev/null || return 0 # Not Debian: the contributor brings the tools.
  installed=$(dpkg-query -W -f '${db:Status-Status} ${Package}\n' "$@" 2>/dev/null || true)
  for package; do
    grep -qxF "installed $package" <<<"$installed" || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  say "installing ${missing[*]}"
  apt_install "${missing[@]}"
}

apt_install() {
  # One broken third-party source must not stop us: the install says so if Debian's is missing.
  as_root apt-get -qq update >&2 || true
  as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -y -o DPkg::Lock::Timeout=600 \
    install --no-install-recommends "$@" >&2
}

# Debian 12 learnt the next release's keys in a point release.
need_lab_keyring() {
  [[ -f $LAB_KEYRING ]] || apt_install debian-archive-keyring
  [[ -f $LAB_KEYRING ]] || die "$LAB_KEYRING is missing: update debian-archive-keyring"
}

# Prints the Debian mirror that this machine's apt uses.
debian_mirror() {
  local mirror
  mirror=$(listed_debian_mirror)
  if [[ -z $mirror ]]; then
    as_root apt-get -qq update >&2 || true
    mirror=$(listed_debian_mirror)
  fi
  [[ -n $mirror ]] || die "apt has no Debian mirror configured"
  printf '%s\n' "$mirror"
}

listed_debian_mirror() {
  # shellcheck disable=SC2016 # The $(...) is apt's syntax.
  apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p
}

# unpack_debian_packages SUITE DIR PACKAGE...
#
# Unpacks packages into DIR and leaves their .deb files in the current folder. It has an apt state
# of its own, so the machine never learns of SUITE.
unpack_debian_packages() {
  local suite=$1 destination=$2 state=$PWD/apt-$1 mirror package
  shift 2
  need_lab_keyring
  mirror=$(debian_mirror)
  mkdir -p "$state"/{lists/partial,cache,empty} "$destination"
  touch "$state/status"
  echo "deb [signed-by=$LAB_KEYRING] $mirror $suite main" >"$state/sources.list"
  local apt=(apt-get -qq
    -o "Dir::Etc::SourceList=$state/sources.list" -o "Dir::Etc::SourceParts=$state/empty"
    -o "Dir::State::Lists=$state/lists" -o "Dir::State::Status=$state/status"
    -o "Dir::Cache=$state/cache" -o "APT::Sandbox::User=$(id -un)" -o Acquire::Retries=3)
  "${apt[@]}" update --error-on=any
  "${apt[@]}" download "$@"
  for package; do
    dpkg-deb -x "$package"_*.deb "$destination"
  done
}

# Prints the bare x.y.z of a package that unpack_debian_packages fetched.
debian_package_version() {
  dpkg-deb -f "$1"_*.deb Version | grep -oE '[0-9]+\.[0-9]+\.[0-9]+' | sed -n 1p
}
