# shellcheck shell=bash
# An API server flag, an etcd flag and a kubelet setting roll in one apply, with no failure for the steady client and no
# pod restarted. Drift is listed apart from changes, and mended one host at a time if asked.

containers() {
  kubectl get pods -A --field-selector status.phase=Running -o json | jq -r '.items[] | select(.metadata.deletionTimestamp | not)
    | .metadata.name as $pod | .status.containerStatuses[] | "\($pod) \(.containerID) \(.restartCount)"' | sort
}

# The steady client's pod ends when it is judged, so the pods are compared before that.
part_roll() {
  local number=$((130 + EPOCHSECONDS % 100)) pid started
  expect_traffic "${WORKERS[@]}"
  start_steady_client
  cat "$ROOT/examples/local.yaml" - >cluster.yaml <<YAML
apiServer: {extraArgs: {event-ttl: ${number}m}}
etcd: {extraArgs: {max-txn-ops: $number}}
kubelet: {maxPods: $number}
YAML
  echo "$number" >number
  containers >containers-before
  etcd_leader >leader

  started=$SECONDS
  : >roll.log
  slipway apply --yes 2>>roll.log &
  pid=$!
  wait_for 180 grep -Eq 'restart [a-z-]+: started|^error' roll.log
  timeout 120 "$SLIPWAY" apply --yes >second.log 2>&1 && echo 0 >second-status || echo $? >second-status
  wait "$pid" || fail "the apply failed:"$'\n'"$(cat roll.log)"
  cat roll.log
  cp applied.json roll.json
  figure "the roll took $((SECONDS - started)) s"
  containers >containers-after
  note_leader_changes "${CONTROL[@]}"
  judge_steady_client
}

part_effects() {
  local number host
  number=$(<number)
  expect_equal "the restarts" "$(jq -r '.steps[] | select(.action == "restart") | "\(.host) \(.target)"' roll.json | sort)" \
    "$({ printf '%s etcd\n' "${CONTROL[@]}" && printf '%s kube-apiserver\n' "${CONTROL[@]}" && printf '%s kubelet\n' "${HOSTS[@]}"; } | sort)"
  for host in "${CONTROL[@]}"; do
    { command_line "$host" kube-apiserver && command_line "$host" etcd; } >flags
    expect_text flags "--event-ttl=${number}m" "--max-txn-ops=$number"
  done
  for host in "${HOSTS[@]}"; do
    expect_equal "maxPods on $host" "$(kubectl get --raw "/api/v1/nodes/$host/proxy/configz" | jq .kubeletconfig.maxPods)" "$number"
  done
}

part_pods_stay() {
  expect_text containers-before left- right- coredns- steady
  expect_equal "the containers" "$(<containers-after)" "$(<containers-before)"
}

part_leader_last() {
  expect_equal "the last member to restart" "$(awk '/ restart etcd: started/ { last = $2 } END { print last }' roll.log)" "$(<leader)"
}

part_second_operator() {
  expect_text second.log "the cluster is being changed by" "@$(uname -n) (process "
  expect_equal "the second apply's exit status" "$(<second-status)" 1
}

# drifted FILE LIST: the "host component" of each step of that list that mends drift.
drifted() { jq -r "[.$2[] | select(.drift | length > 0) | \"\(.host) \(.target)\"] | unique | join(\", \")" "$1"; }

part_drift() {
  on workers-1 'echo "# edited" >>/etc/slipway/kube-proxy/config.yaml'
  on control-1 'systemctl stop kube-scheduler'
  # shellcheck disable=SC2016 # The host's shell expands these.
  on workers-2 'set -e; link=/opt/slipway/bin/kube-proxy; real=$(readlink $link); mkdir -p /opt/old
    cp -L --remove-destination $link /opt/old/kube-proxy; echo >>/opt/old/kube-proxy
    ln -sfn /opt/old/kube-proxy $link; systemctl restart kube-proxy; ln -sfn $real $link'
  slipway plan -o json >plan.json
  expect_equal "the drift" "$(drifted plan.json steps)" "control-1 kube-scheduler, workers-1 kube-proxy, workers-2 kube-proxy"
  expect_json plan.json '[.steps[].settings[]?] == []' \
    'any(.steps[] | select(.host == "workers-1").drift[]?; contains("/etc/slipway/kube-proxy/config.yaml"))'

  slipway apply --yes --only workers-1
  expect_equal "what was mended" "$(drifted applied.json steps)" "workers-1 kube-proxy"
  expect_equal "what was deferred" "$(drifted applied.json deferred)" "control-1 kube-scheduler, workers-2 kube-proxy"
  expect_equal "the deferred unit" "$(on control-1 'systemctl is-active kube-scheduler || true')" inactive

  slipway apply --yes
  expect_equal "the rest" "$(drifted applied.json steps)" "control-1 kube-scheduler, workers-2 kube-proxy"
  # shellcheck disable=SC2016 # The host's shell expands it.
  on workers-2 'readlink /proc/$(systemctl show --value -p MainPID kube-proxy)/exe; rm -r /opt/old' >found
  expect_text found /opt/slipway/store/
  expect_converged
}

part_cluster() { shared_cluster; }

vital_parts cluster
parts roll effects pods_stay leader_last second_operator drift
