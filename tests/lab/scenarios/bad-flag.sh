# shellcheck shell=bash
# A flag that the API server exits on is undone on the first host, and goes no further.

shared_cluster
runs=$(service_runs)
# shellcheck disable=SC2016 # The dollar sign is the point.
{ cat "$ROOT/examples/local.yaml" && echo 'apiServer: {extraArgs: {event-ttl: "so %n $HOME \"on\""}}'; } >bad.yaml

expect_exit 1 slipway apply -f bad.yaml --yes
first=$(sed -n 's/^error: \(control-.\): restart kube-apiserver failed.*/\1/p' output)
# The server's own complaint also shows that the value reached it as it was written.
# shellcheck disable=SC2016 # The dollar sign is the point.
expect_text output "its last good state was put back and is healthy" "last log lines of kube-apiserver.service" \
  'invalid argument "so %n $HOME \"on\""'
expect_equal "restarts" "$(restarted "$runs" "$(service_runs)")" "$first kube-apiserver.service"
expect_converged
