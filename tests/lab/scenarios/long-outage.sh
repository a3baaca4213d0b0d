# shellcheck shell=bash
# All hosts are off for 30 days, and the cluster is healthy again with no command run. Later its CAs near their end, and
# the hosts prolong them by themselves. The clocks stay ahead, so this takes the lab away when it is done.

# What a client on control-1 sees, by that host's clock.
api_get() {
  on control-1 "curl -sS --fail --max-time 20 --cacert /etc/slipway/kubelet/kubernetes-ca.crt \
    --cert $LEAVES/agent-admin.crt --key $LEAVES/agent-admin.key https://127.0.0.1:7445$1"
}

# A Node's condition outlives its kubelet, and its lease does not.
all_kubelets_report() {
  api_get /apis/coordination.k8s.io/v1/leases | jq -e --argjson now "$(on control-1 'date +%s')" '
    [.items[] | select(.metadata.namespace == "kube-node-lease" or (.metadata.name | IN("kube-scheduler", "kube-controller-manager")))
      | .spec.renewTime | sub("\\..*"; "Z") | fromdate] | length == 7 and all(. > $now - 40)'
}

dns_serves() {
  api_get '/api/v1/namespaces/kube-system/pods?labelSelector=k8s-app%3Dkube-dns' |
    jq -e --argjson now "$(on control-1 'date +%s')" 'any(.items[].status.containerStatuses[]?;
      .ready and (.state.running.startedAt | fromdate) > $now - 1800)'
}

# come_back_after OFFSET
come_back_after() {
  local host started
  slipway lab power-off "${HOSTS[@]}"
  for host in "${HOSTS[@]}"; do slipway lab set-clock "$host" "$1"; done
  started=$SECONDS
  slipway lab power-on "${HOSTS[@]}"
  wait_for 600 all_kubelets_report
  wait_for 300 dns_serves
  wait_for 300 slipway status
  figure "with the clocks $1 ahead, the cluster was healthy $((SECONDS - started)) s after the power came back"
}

part_cluster() { shared_cluster; }

part_thirty_days() {
  leaf_of workers-1 kubelet-client >before.crt
  come_back_after 720h
  expect_exit 1 openssl x509 -in before.crt -noout -checkend $((29 * 86400))
  leaf_of workers-1 kubelet-client | openssl x509 -noout -checkend $((36 * 86400))
  wait_for 120 ports_are_current
}

cas_last_beyond() { "$SLIPWAY" status -o json | jq -e --arg year "$1" '.healthy and all(.caExpiry[]; . > $year)'; }
nothing_is_owed() {
  local host
  for host in "${HOSTS[@]}"; do on "$host" 'cat /var/lib/slipway/adopted.json' | jq -e '.restartsOwed == false' || return; done
}

# Seven years on, the ten-year CAs have less than a third left.
part_prolonged() {
  local host started=$SECONDS
  for host in "${HOSTS[@]}"; do slipway lab set-clock "$host" 61320h; done
  wait_for 1200 nothing_is_owed
  wait_for 300 cas_last_beyond "$(($(date +%Y) + 16))"
  figure "the hosts had spread the prolonged CAs after $((SECONDS - started)) s"
  for host in "${CONTROL[@]}"; do
    on "$host" 'journalctl -b -u slipway-renewer -o short-unix' |
      awk '/giving/ { if (!first) first = $1; last = $1 } END { print first, last }'
  done | sort -n >turns
  awk 'NF != 2 || $1 < end { wrong = 1 } { end = $2 } END { exit wrong || NR != 3 }' turns ||
    fail "the control-plane hosts did not take turns:"$'\n'"$(cat turns)"
  for host in "${HOSTS[@]}"; do
    on "$host" 'cat /etc/slipway/kubelet/kubernetes-ca.crt' | openssl x509 -noout -checkend $((16 * 365 * 86400))
  done
}

part_end() { destroy_labs; }

vital_parts cluster thirty_days
parts prolonged end
