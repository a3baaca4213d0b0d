# shellcheck shell=bash
# Whose code is in the executable, as the linker and the compiler tell it, and their notices.
# Needs VERSION, COMMIT and SOURCE_ARCHIVE.

# Prints the archives that the linker took something from, and the start-up objects.
linked_files() { sed -nE 's|^(/[^ (]+\.a)\(.*|\1|p; s|^LOAD (/.+\.o)$|\1|p' "$1"; }

# included_files BUILD_FOLDER TARGET: the headers, since some libraries are nothing else.
included_files() {
  ninja -C "$1" -t inputs "$2" | grep '\.o$' | xargs -d '\n' ninja -C "$1" -t deps | sed -n 's|^    /|/|p'
}

# linked_packages BUILD_FOLDER TARGET: "SOURCE VERSION PACKAGE" for each of Debian's that has a part in it.
linked_packages() {
  local files owners
  files=$({ linked_files "$1/$2.map" && included_files "$1" "$2"; } | sort -u | xargs -d '\n' realpath -e -- |
    awk -v own="$(realpath "$ROOT")/" 'index($0, own) != 1' | sort -u)
  owners=$(xargs -d '\n' dpkg-query --search <<<"$files") ||
    die "the executable uses files that no package installed, so their terms are unknown"
  # shellcheck disable=SC2016 # These are dpkg's variables.
  cut -d: -f1 <<<"$owners" | sort -u |
    xargs dpkg-query --show -f '${source:Package} ${source:Version} ${Package}\n' | sort -u
}

# linked_version LINKED_PACKAGES SOURCE
linked_version() { awk -v source="$2" '$1 == source { print $2; found = 1; exit } END { exit !found }' "$1"; }

notice_heading() { printf '\n%s\n%s\n\n' "$1" "${1//?/=}"; }

# third_party_notices LINKED_PACKAGES
third_party_notices() {
  local source revision package file licence files=()
  local -A shown=()
  cat <<TEXT
Slipway $VERSION is under the Apache License 2.0. Its executable is static, and holds code from
these source packages of Debian, each under the terms that follow:

$(awk '{ print "  " $1, $2 }' "$1" | uniq)

The GNU C Library (glibc) is covered by the GNU Lesser General Public License 2.1, which is given
below. You may change that library, link Slipway with your version, and reverse engineer Slipway to
debug such changes. $SOURCE_ARCHIVE, which is offered where you got
this, is the whole source of this executable (commit $COMMIT). On Debian 12,
\`./dev build slipway\` builds it and links it with the libraries that are installed.
The library is Debian's, unchanged. Its source is Debian's package glibc-source
$(linked_version "$1" glibc), which whoever hands out this executable must offer beside it.
TEXT
  while read -r source revision package; do
    file=/usr/share/doc/$package/copyright
    [[ -s $file ]] || die "$file is missing; if dpkg is set to leave out /usr/share/doc, undo that and reinstall $package"
    # The packages of one source mostly share the file.
    [[ -z ${shown[$(digest <"$file")]:-} ]] || continue
    shown[$(digest <"$file")]=1 files+=("$file")
    notice_heading "$source $revision"
    cat "$file"
  done <"$1"
  # Those files only point to the common licences, which a system other than Debian does not have.
  grep -ohE '/usr/share/common-licenses/[A-Za-z0-9.-]*[A-Za-z0-9]' "${files[@]}" | sort -u | while read -r licence; do
    [[ -f $licence ]] || continue
    notice_heading "$licence"
    cat "$licence"
  done
}
