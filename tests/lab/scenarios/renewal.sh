# shellcheck shell=bash
# With certificates of 20 minutes, the cluster passes two lifetimes under the steady client, with one signer stopped
# for a third of the time. Only the kubelets restart.

# shellcheck disable=SC2034 # For steady.sh.
STEADY_SECONDS=3300
LIFETIME=1200

left_has_logs() { kubectl logs deployment/left | grep "left is serving"; }
container_restarts() {
  kubectl get pods -l 'app in (left, right)' -o 'jsonpath={.items[*].status.containerStatuses[*].restartCount}'
}

shared_cluster
{ cat "$ROOT/examples/local.yaml" && echo "pki: {leafLifetime: 20m}"; } >cluster.yaml
# Not through the check of planned restarts, since from here on a kubelet may restart by itself.
"$SLIPWAY" apply --yes -o json >applied.json
expect_json applied.json '.impact == "live"'
expect_traffic "${WORKERS[@]}"
start_steady_client
runs=$(service_runs)
pod_restarts=$(container_restarts)
began=$EPOCHSECONDS
until_second() { while ((EPOCHSECONDS - began < $1)); do sleep 5; done; }

until_second 300
step "the signer on control-1 stops"
on control-1 'systemctl stop slipway-signer'
stopped=$(leaf_of control-1 api-server | fingerprint)
until_second 1100
[[ $(leaf_of control-1 api-server | fingerprint) != "$stopped" ]] || fail "control-1 did not renew without its own signer"
on control-1 'systemctl start slipway-signer'
until_second $((2 * LIFETIME + 30))

step "each user of a certificate still gets through"
wait_for 20 nodes_ready 5
# A renewal, which here comes every three minutes, ends the sessions that are under way.
wait_for 20 fetches left right
wait_for 20 left_has_logs
deploy late workers-1
wait_for 240 rolled_out late
wait_for 120 fetches left late
wait_for 180 ports_are_current kubelet
# shellcheck disable=SC2016 # jq expands it.
expect_json status.json '[.hosts[].presented[] | {component, left: (.notAfter | fromdate - now)}] | length == 20 and
  all(.left > if .component == "kubelet" then 200 else 600 end and .left <= 1200)'
note_leader_changes "${CONTROL[@]}"
judge_steady_client
expect_equal "the restarts" "$(restarted "$runs" "$(service_runs)")" \
  "$({ echo control-1 slipway-signer.service && printf '%s kubelet.service\n' "${HOSTS[@]}"; } | sort)"
expect_equal "the containers' restarts" "$(container_restarts)" "$pod_restarts"
for host in "${HOSTS[@]}"; do
  on "$host" "journalctl -o cat --since @$began" >journal
  expect_no_text journal "certificate has expired"
  figure "$host renewed $(grep -c '^renewed ' journal) times, and restarted its kubelet $(grep -c '^restarting the kubelet' journal) times"
done
on workers-1 'curl -sS --max-time 20 http://127.0.0.1:7449/metrics' >metrics
expiry=$(awk '/certificate="kubelet-client"/ { print $2 }' metrics)
((expiry > EPOCHSECONDS + 600 && expiry <= EPOCHSECONDS + LIFETIME)) || fail "the metrics say:"$'\n'"$(cat metrics)"

cp "$ROOT/examples/local.yaml" cluster.yaml
wait_for 60 "$SLIPWAY" apply --yes
wait_for 60 slipway plan --detailed-exitcode
wait_for 60 slipway status
