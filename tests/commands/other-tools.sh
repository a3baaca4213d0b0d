#!/usr/bin/env bash
# Usage: other-tools.sh SLIPWAY [PAGE]
# docs/other-tools.md names only keys that exist, and leaves out no setting of the other tools.

source "$(dirname "$0")/../../scripts/lib/common.sh"
source "$ROOT/tests/lab/lib/checks.sh"
slipway=$1
page=${2:-$ROOT/docs/other-tools.md}
sources=$ROOT/../shared/reference/sources
export LC_ALL=C
# Far fewer keys than the page has mean that it is no longer being read properly.
fewest_keys=80
problems=()

# Each row of the tables, as TOOL|NAMES|KEYS|NOTE|, where TOOL is the heading above it.
rows=$(awk '/^## / { tool = substr($0, 4) } /^\|/ && !/^\| Their name \|/ && !/^[-|]+$/ { print tool $0 }' "$page")

# Prints each text that standard input has in backticks.
quoted() { awk -F'`' '{ for (i = 2; i < NF; i += 2) print $i }'; }

step "every row has names, and keys or a note"
# shellcheck disable=SC2016 # The backticks are Markdown's.
list='^ *`[^` ]+`(, `[^` ]+`)* *$'
while IFS= read -r row; do
  IFS='|' read -r _ names keys note <<<"$row"
  if [[ ${row//[^|]/} != '||||' || ! $names =~ $list ]]; then
    problems+=("not a row of names, keys and a note: $row")
  elif [[ -z ${keys// /} ]]; then
    [[ -n ${note// /} ]] || problems+=("neither a key nor a note:$names")
  elif [[ ! $keys =~ $list ]]; then
    problems+=("not a list of keys in backticks:$keys")
  fi
done <<<"$rows"

step "every key exists"
mapfile -t all_keys < <(cut -d'|' -f3 <<<"$rows" | quoted | sort -u)
((${#all_keys[@]} >= fewest_keys)) || problems+=("found only ${#all_keys[@]} keys")
for key in "${all_keys[@]}"; do
  # explain answers for any member of a map with the map, so its success alone proves too little.
  if ! explained=$("$slipway" explain "$key" -o json 2>/dev/null | jq -r .key); then
    problems+=("no such key: $key")
  elif [[ $explained != "$key" ]]; then
    problems+=("not exactly a key: $key is explained as $explained")
  fi
done

# Each of these prints the names of the settings in a file.
kubespray_names() { grep -oE '\b(etcd_[a-z0-9_]+|ETCD(CTL)?_[A-Z0-9_]+)' "$1"; }
terraform_names() { sed -nE 's/^variable "([^"]+)".*/\1/p' "$1"; }
hcloud_names() { grep -xE '[a-z0-9]+(_[a-z0-9]+)+' "$1"; }
okd_names() {
  # The variables in the template's expressions.
  grep -oE '\{[{%][^}]*' "$1" | grep -oE '\b(([lr]_)?(openshift|osm)_\w+|openshift(\.\w+){2}|translated_\w+)'
  # The path of each key that has none under it.
  awk 'match($0, /^ *(- )?[A-Za-z][-A-Za-z]*:/) {
         key = substr($0, 1, RLENGTH - 1)
         sub(/^[- ]*/, "", key)
         indent = RLENGTH - 1 - length(key)
         if (depth && indent <= indents[depth]) print paths[depth]
         while (depth && indent <= indents[depth]) depth--
         path = depth ? paths[depth] "." key : key
         paths[++depth] = path
         indents[depth] = indent
       }
       END { print paths[depth] }' "$1"
}

# expect_listed TOOL EXTRACTOR FILE FEWEST: the first column of the tool's table has each of the file's names.
expect_listed() {
  local tool=$1 extractor=$2 file=$3 fewest=$4 listed name theirs
  listed=$(awk -F'|' -v tool="$tool" '$1 == tool { print $2 }' <<<"$rows" | quoted | sed 's/\[\]//g')
  mapfile -t theirs < <("$extractor" "$sources/$file" | sort -u)
  ((${#theirs[@]} >= fewest)) || problems+=("found only ${#theirs[@]} names in $file")
  for name in "${theirs[@]}"; do
    grep -qxF -- "$name" <<<"$listed" || problems+=("missing under $tool: $name")
  done
  figure "${#theirs[@]} names of $tool"
}

if [[ -d $sources ]]; then
  step "every setting of the other tools has a row"
  expect_listed Kubespray kubespray_names kubespray-etcd-env.txt 70
  expect_listed terraform-render-bootstrap terraform_names terraform-render-bootstrap-variables.txt 10
  expect_listed OKD okd_names okd-master-config.txt 150
  expect_listed hcloud-k8s hcloud_names hcloud-k8s-variables.txt 30
  expect_listed tf_kube_ignition terraform_names tf-kube-ignition-variables.txt 50
else
  step "skipped: whether every setting of the other tools has a row, since there is no $sources"
fi

((${#problems[@]} == 0)) || fail "$page:$(printf '\n  %s' "${problems[@]}")"
figure "${#all_keys[@]} keys"
