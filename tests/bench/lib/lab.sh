# shellcheck shell=bash
# The five lab machines on which both sides run, and the one judge of both. Needs common.sh and with-lab.sh.

source "$ROOT/tests/bench/lib/measure.sh"
source "$ROOT/tests/lab/lib/workspace.sh"
open_workspace
source "$ROOT/tests/lab/lib/checks.sh"
source "$ROOT/tests/lab/lib/cluster.sh"
mkdir -p "$WORK/cluster"
cd "$WORK/cluster" || exit

set -E
trap 'say "failed at ${BASH_SOURCE[0]##*/}:$LINENO; the logs are in $WORK/cluster"' ERR

find_api_servers() { mapfile -t API_ADDRESSES < <(slipway lab list | awk '$1 ~ /^control-/ { print $3 }'); }

# From inside the lab, where the peers' addresses lead somewhere too.
kubectl() {
  in_lab timeout 400 "$KUBECTL" --kubeconfig admin.conf --cache-dir "$WORK/kubectl" \
    --server "https://${API_ADDRESSES[0]}:6443" "$@"
}

# on_each COMMAND HOST...: runs a shell command on them all at once.
on_each() {
  local command=$1 host pid pids=()
  shift
  for host; do
    on "$host" "$command" &
    pids+=($!)
  done
  for pid in "${pids[@]}"; do wait "$pid"; done
}

api_servers_ready() {
  local address
  for address in "${API_ADDRESSES[@]}"; do
    in_lab curl -skf -m 5 -o /dev/null "https://$address:6443/readyz" || return
  done
}

# until_ready KUBECONFIG_COMMAND...: prints the time at which every API server and node is Ready.
until_ready() {
  local deadline=$((SECONDS + 600))
  pause() {
    ((SECONDS < deadline)) || fail "the cluster did not become ready; see $WORK/cluster/*.log"
    sleep 0.5
  }
  until api_servers_ready; do pause; done
  until "$@" >admin.conf 2>/dev/null && [[ -s admin.conf ]]; do pause; done
  until nodes_ready 5 >/dev/null 2>&1; do pause; done
  now_ms
}

# The milliseconds of CPU time that all of this computer's cores have spent at work.
busy_ms() { awk -v tick="$(getconf CLK_TCK)" '$1 == "cpu" { printf "%.0f", ($2 + $3 + $4 + $7 + $8) * 1000 / tick }' /proc/stat; }

# time_creation LABEL START_COMMAND KUBECONFIG_COMMAND: leaves the milliseconds until all is Ready in $took, and those
# until the command ended in $ended.
time_creation() {
  local started busy
  started=$(now_ms) busy=$(busy_ms)
  {
    "$2" >"$2.log" 2>&1
    now_ms >ended
  } &
  took=$(($(until_ready "$3") - started)) busy=$(($(busy_ms) - busy))
  wait $! || fail "$1 failed; see $WORK/cluster/$2.log"
  # shellcheck disable=SC2034 # For the caller.
  ended=$(($(<ended) - started))
  row "$1: until every API server and node is Ready" "$(seconds "$took")" "$(ratio "$busy" "$took") of $(nproc) cores busy"
}
