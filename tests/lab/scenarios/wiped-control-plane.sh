# shellcheck shell=bash
# With every control-plane host wiped and a worker left, no new cluster is founded. Then destroy leaves nothing.

shared_cluster
slipway lab wipe "${CONTROL[@]}"
slipway lab remove workers-2
worker=$(on workers-1 'sha256sum /var/lib/slipway/*.json')

expect_exit 1 slipway apply --yes
expect_text output "workers-1: it belongs to the cluster lab" "Nothing was changed"
expect_exit 1 slipway plan -o json
expect_equal "the impact" "$(jq -r .impact output)" forbidden
for host in "${CONTROL[@]}"; do
  expect_equal "what Slipway left on $host" "$(on "$host" 'find /opt /etc /var/lib -maxdepth 1 -name "slipway*"')" ""
done
expect_equal "the worker's state" "$(on workers-1 'sha256sum /var/lib/slipway/*.json')" "$worker"

step "destroy leaves no process, namespace or disk"
namespace=$(slipway lab exec -- ip netns identify)
mapfile -t processes < <(ip netns pids "$namespace")
((${#processes[@]} >= 4)) || fail "the lab's processes were not found"
slipway destroy --yes
all_gone() { ! ps -o stat= -p "${processes[*]}" | grep -qv Z; }
wait_for 10 all_gone
expect_equal "processes" "$(pgrep -af 'slipway.* lab --name lab forward' | grep -F "$SLIPWAY" || true)" ""
expect_equal "namespaces" "$(ip netns list | grep -F "$namespace" || true)" ""
expect_equal "files" "$(find "$SLIPWAY_LAB_DIR" -mindepth 1)" ""
