# shellcheck shell=bash
# A second apply changes no file and restarts no process.

shared_cluster
files=$(file_versions)
expect_text <(echo "$files") "workers-2 /etc/slipway/kubelet/config.yaml"
runs=$(service_runs)
expect_equal "services" "$(wc -l <<<"$runs")" 45

expect_exit 0 slipway apply --yes
expect_text output "No changes"
expect_exit 0 slipway plan --detailed-exitcode

step "nor does the same file, saved another way"
{ printf '\xef\xbb\xbf---\n# A comment.\n' && sed 's/version: 1/version: v1/' cluster.yaml; } | sed 's/$/\r/' >windows.yaml
expect_exit 0 slipway plan -f windows.yaml --detailed-exitcode

expect_equal "files" "$(file_versions)" "$files"
expect_equal "processes" "$(service_runs)" "$runs"

step "what has drifted is put back, and nothing else is touched"
on workers-1 'echo "# edited" >>/etc/slipway/kube-proxy/config.yaml'
expect_exit 2 slipway plan --detailed-exitcode
expect_text output "drift: /etc/slipway/kube-proxy/config.yaml"
slipway apply --yes
expect_equal "restarts" "$(restarted "$runs" "$(service_runs)")" "workers-1 kube-proxy.service"
expect_exit 0 slipway plan --detailed-exitcode
