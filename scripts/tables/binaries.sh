# shellcheck shell=bash
# Facts from the programs themselves. The probe_ functions are recipes for `cached`, and write OUT/facts.

# Every call has arguments that stop the program before it starts. Should one ever fail to, it has no network,
# no privilege and little time.
ask() {
  local status=0
  timeout -s KILL 30 unshare --net --user "$@" 2>&1 </dev/null || status=$?
  ((status < 126)) || die "$1 did not answer"
}

# as_facts KIND COMPONENT MINOR: for names on standard input, each with its locked value if it has one.
as_facts() { awk -v kind="$1" -v where="$2 $3" 'NF { print kind, $1, where ($2 ? " " $2 : "") }'; }

# hidden KIND COMPONENT: names that the help may leave out.
hidden() {
  awk -v kind="$1" -v component="$2" \
    '$1 == kind && ($2 == component || $2 == "kubernetes") { for (i = 3; i <= NF; i++) print $i }' \
    "$ROOT/scripts/tables/hidden.txt"
}

# accepted_flags PROGRAM: those of the flags on standard input that it parses.
accepted_flags() {
  local flag answer
  while read -r flag; do
    answer=$(ask "$1" "--$flag=x" --help)
    [[ $answer == *'unknown flag: '* || $answer == *'flag provided but not defined'* ]] || echo "$flag"
  done
}

help_flags() { sed -nE 's/^ {2,6}(-., )?--([a-z0-9_-]+).*/\2/p' "$1"; }
help_gates() { sed -nE 's/^ +(kube:)?([A-Z]\w+)=true\|false.*/\2/p' "$1"; }

# accepted_gates PROGRAM GATE...
# The program names one bad gate at a time, so all are tried together and each that it names is taken out.
accepted_gates() {
  local program=$1 value gate list answer
  local unknown='unrecognized feature gate: (\w+)'
  local locked='feature gate (\w+) to \w+, feature is locked to (\w+)'
  local early='feature gate (\w+) to \w+, feature is PreAlpha' needs='(\w+) is enabled, but depends on'
  local -A open=()
  shift
  for gate; do open[$gate]=; done
  for value in true false; do
    while ((${#open[@]})); do
      printf -v list "%s=$value," "${!open[@]}"
      answer=$(ask "$program" "--feature-gates=${list%,}" --version)
      if [[ $answer =~ $locked ]]; then
        echo "${BASH_REMATCH[1]} ${BASH_REMATCH[2]}"
      elif [[ $answer == *'Kubernetes v'* || $answer =~ $needs ]]; then
        break
      elif ! [[ $answer =~ $unknown || $answer =~ $early ]]; then
        die "$program answered: $answer"
      fi
      unset "open[${BASH_REMATCH[1]}]"
    done
  done
  printf '%s\n' "${!open[@]}"
}

# accepted_controllers PROGRAM NAME...
# One name is always wrong, so that the check of the arguments fails and lists every unknown one.
accepted_controllers() {
  local program=$1 name answer
  shift
  answer=$(ask "$program" "--controllers=$(printf '%s,' "$@")no-such-controller")
  [[ $answer == *no-such-controller*'is not in the list'* ]] || die "$program answered: $answer"
  for name; do [[ ${answer//\\/} == *"\"$name\" is not in the list"* ]] || echo "$name"; done
}

probe_kubernetes() {
  local out=$1 version=$2 minor=${2%.*} component names
  unpack_conda_packages conda kubernetes-{server,node}"==$version" >&2
  for component in kube-apiserver kube-scheduler kube-controller-manager kubelet kube-proxy; do
    ask "conda/bin/$component" --help >"$component.help"
    {
      help_flags "$component.help"
      hidden flag "$component" | accepted_flags "conda/bin/$component"
    } | as_facts flag "$component" "$minor"
    # The kubelet and kube-proxy judge their gates only on the way to starting. Like the controller manager
    # they link the same list as the scheduler, whose answer stands for theirs.
    if [[ $component == kube-apiserver || $component == kube-scheduler ]]; then
      mapfile -t names < <(help_gates "$component.help" && hidden gate "$component")
      accepted_gates "conda/bin/$component" "${names[@]}" >gates
    fi
    { cat gates && help_gates "$component.help"; } | awk '!seen[$1]++' | as_facts gate "$component" "$minor"
  done >"$out/facts"
  {
    sed -nE 's/.*--enable-admission-plugins .*list of admission plugins: ([^.]*)\..*/\1/p' \
      kube-apiserver.help | tr -s ', ' '\n' | as_facts plugin kube-apiserver "$minor"
    mapfile -t names < <(
      sed -n 's/^ *All controllers: //p' kube-controller-manager.help | tr -s ', ' '\n'
      hidden controller kube-controller-manager
    )
    accepted_controllers conda/bin/kube-controller-manager "${names[@]}" |
      as_facts controller kube-controller-manager "$minor"
  } >>"$out/facts"
}

# etcd's help is written by hand and has mistakes, so each flag in it is tried.
probe_etcd() {
  local out=$1 version
  unpack_debian_packages "$LAB_SUITE" debian etcd-server >&2
  version=$(debian_package_version etcd-server)
  say "running etcd $version"
  ask debian/usr/bin/etcd --help >etcd.help
  help_flags etcd.help | accepted_flags debian/usr/bin/etcd | as_facts flag etcd "${version%.*}" >"$out/facts"
}
