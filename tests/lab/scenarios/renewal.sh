# shellcheck shell=bash
# With certificates of 20 minutes, the cluster passes two lifetimes under the steady client with no restart, and with one
# signer stopped for a third of the time.

# shellcheck disable=SC2034 # For steady.sh.
STEADY_SECONDS=3300
LIFETIME=1200

shared_cluster
{ cat "$ROOT/examples/local.yaml" && echo "pki: {leafLifetime: 20m}"; } >cluster.yaml
slipway apply --yes
expect_json applied.json '.impact == "live"'
expect_traffic "${WORKERS[@]}"
start_steady_client
runs=$(service_runs)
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
nodes_ready 5
# A renewal, which here comes every three minutes, ends the sessions that are under way.
wait_for 10 fetches left right
kubectl logs deployment/left | grep -q "left is serving"
deploy late workers-1
wait_for 240 rolled_out late
wait_for 120 fetches left late
wait_for 180 ports_are_current
# shellcheck disable=SC2016 # jq expands it.
expect_json status.json '[.hosts[].presented[].notAfter | fromdate - now] | length == 20 and all(. > 600 and . <= 1200)'
note_leader_changes "${CONTROL[@]}"
judge_steady_client
expect_equal "the restarts" "$(restarted "$runs" "$(service_runs)")" "control-1 slipway-signer.service"
for host in "${HOSTS[@]}"; do
  on "$host" "journalctl -o cat --since @$began" >journal
  expect_no_text journal "certificate has expired"
  figure "$host renewed $(grep -c '^renewed ' journal) times"
done
on workers-1 'curl -sS --max-time 20 http://127.0.0.1:7449/metrics' >metrics
expiry=$(awk '/certificate="kubelet-client"/ { print $2 }' metrics)
((expiry > EPOCHSECONDS + 600 && expiry <= EPOCHSECONDS + LIFETIME)) || fail "the metrics say:"$'\n'"$(cat metrics)"

cp "$ROOT/examples/local.yaml" cluster.yaml
slipway apply --yes
expect_converged
