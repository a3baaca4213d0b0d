# shellcheck shell=bash
# Facts from upstream's Go source. Needs binaries.sh.

# revisions CLONE MAJOR.MINOR
# The first and the latest release, since a patch release may add a name. HEAD if there is no release yet.
revisions() {
  local tags
  tags=$(git -C "$1" tag --list --sort=version:refname "v$2.*" | sed '/-/d' | sed -n '1p;$p' | uniq | xargs)
  say "reading $1 for $2 at ${tags:-$(git -C "$1" rev-parse --short HEAD)}"
  tr ' ' '\n' <<<"${tags:-HEAD}"
}

# config_fields CLONE COMPONENT MINOR API_VERSION TYPE
config_fields() {
  local revision
  for revision in $(revisions "$1" "0.${3#*.}"); do
    printf '%s\n' apiVersion kind
    git -C "$1" show "$revision:config/$4/types.go" |
      sed -nE "/^type $5 struct/,/^}/"'{ /^\s*\/\//d; s/.*json:"(\w+).*/\1/p }'
    # The scheduler's only embedded struct.
    if [[ $2 == kube-scheduler ]]; then printf '%s\n' enableProfiling enableContentionProfiling; fi
  done | as_facts field "$2" "$3"
}

# etcd_names CLONE MINOR
etcd_names() {
  local revision code gates
  for revision in $(revisions "$1" "$2"); do
    code=$(git -C "$1" show "$revision":server/{embed,etcdmain}/config.go)
    {
      # A flag's name is the second argument of fs.Var and its kin. The first may hold a string too.
      tr -d '\n\t' <<<"$code" | sed -E 's/fs\.\w*Var\(/\n/g' |
        sed -E '1d; s/^([^"]*)\([^()]*"[^()]*\),/\1,/' |
        sed -nE 's/^[^"]*, ?"([a-z0-9-]+)",.*/\1/p'
      sed -nE '/ignored = \[\]string/,/}/ s/^\s*"(.*)",/\1/p' <<<"$code"
      echo help
    } | as_facts flag etcd "$2"
    # 3.5 has no gates.
    gates=$(git -C "$1" grep -h '{Default:' "$revision" -- server/features ':!*_test.go') || continue
    echo feature-gates | as_facts flag etcd "$2"
    {
      sed -E 's/^\s*(\w+): +\{Default: (\w+).*LockToDefault: true.*/\1 \2/; s/^\s*(\w+):.*/\1/' <<<"$gates"
      printf '%s\n' AllAlpha AllBeta
    } | as_facts gate etcd "$2"
  done
}
