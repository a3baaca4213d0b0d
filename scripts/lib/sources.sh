# shellcheck shell=bash
# Which files are ours. Paths are relative to the checkout, which must be the current folder.

# project_files PATTERN...: what git tracks or would track.
project_files() {
  local file
  git ls-files --cached --others --exclude-standard --deduplicate -- "$@" | while read -r file; do
    if [[ -f $file ]]; then echo "$file"; fi
  done
}

is_cpp() { [[ $1 == *.cc || $1 == *.h || $1 == *.c ]]; }

is_shell() {
  local first_line=
  [[ $1 == *.sh ]] && return
  [[ ${1##*/} != *.* ]] || return
  read -r first_line <"$1" || true
  [[ $first_line == '#!'*sh ]]
}
