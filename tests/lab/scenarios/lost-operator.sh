# shellcheck shell=bash
# The apply is killed while an API server restarts with a bad flag, and the host puts itself back.

shared_cluster
runs=$(service_runs)
value=soon-$$-$RANDOM
unit=/etc/systemd/system/kube-apiserver.service
{ grep -v '^apiServer:' cluster.yaml && echo "apiServer: {extraArgs: {event-ttl: $value}}"; } >bad.yaml

: >killed.log
"$SLIPWAY" apply -f bad.yaml --yes >/dev/null 2>>killed.log &
pid=$!
wait_for 180 grep -q 'restart kube-apiserver: started' killed.log
first=$(awk '/ restart kube-apiserver: started/ { print $2; exit }' killed.log)
# The old server takes at least apiServer.shutdownDelay to stop, which is time enough to see this.
on "$first" "timeout 100 sh -c 'until grep -q $value $unit; do sleep 0.3; done'"
kill -KILL "$pid"
status=0
wait "$pid" || status=$?
expect_equal "the killed apply's exit status" "$status" 137
expect_no_text killed.log "FAILED"

started=$SECONDS
wait_for 400 on "$first" "! grep -q $value $unit && curl -fsSk -m 10 https://127.0.0.1:6443/readyz"
figure "$first served again $((SECONDS - started)) s after the apply was killed"
on "$first" "journalctl -u kube-apiserver -o cat --no-pager | grep -F $value" >output
expect_text output "invalid argument \"$value\""
expect_equal "restarts" "$(restarted "$runs" "$(service_runs)")" "$first kube-apiserver.service"

step "the good file needs no restart"
slipway apply --yes
expect_json applied.json 'all(.steps[]; .action != "restart")'
expect_converged
