# shellcheck shell=bash
# One API server flag rolls across the three hosts, and the steady client sees no failure.

shared_cluster
start_steady_client
runs=$(service_runs)

ttl=$((100 + RANDOM % 1000))m
{ cat "$ROOT/examples/local.yaml" && echo "apiServer: {extraArgs: {event-ttl: $ttl}}"; } >cluster.yaml
slipway plan -o json >plan.json
expect_equal "the impact" "$(jq -r .impact plan.json)" restart
expect_equal "the cause" "$(jq -r '[.steps[].settings[]] | unique[]' plan.json)" apiServer.extraArgs
planned=$(jq -r '.steps[] | select(.impact == "restart") | "\(.host) \(.target).service"' plan.json | sort)
expect_equal "the planned restarts" "$planned" "$(printf '%s kube-apiserver.service\n' "${CONTROL[@]}")"

started=$SECONDS
slipway apply --yes
figure "the roll took $((SECONDS - started)) s"
judge_steady_client

expect_equal "the real restarts" "$(restarted "$runs" "$(service_runs)")" "$planned"
for host in "${CONTROL[@]}"; do
  # shellcheck disable=SC2016 # The host's shell expands it.
  on "$host" 'cat /proc/$(systemctl show --value -p MainPID kube-apiserver)/cmdline' >output
  expect_text output "--event-ttl=$ttl"
done
expect_converged
