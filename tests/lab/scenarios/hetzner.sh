# shellcheck shell=bash
# On the stand-in for Hetzner Cloud, examples/hetzner.yaml goes from nothing to Ready nodes behind a load balancer. Then
# a resize under the steady client, a server that is deleted in the console, and `destroy`.

source "$ROOT/tests/lab/lib/hetzner.sh"
source "$ROOT/tests/lab/lib/hetzner_story.sh"

part_create() { story_create; }

part_fresh_runner() {
  local before
  mkdir -p runner
  before=$(hetzner_control calls | jq length)
  HOME=$PWD/runner XDG_CACHE_HOME='' HCLOUD_TOKEN=$HCLOUD_READ_ONLY_TOKEN expect_exit 0 slipway plan --detailed-exitcode
  figure "an unchanged plan with a read-only token took $(($(hetzner_control calls | jq length) - before)) requests"
  expect_no_text output "$HCLOUD_READ_ONLY_TOKEN"
}

part_resize() {
  start_steady_client
  story_resize
  note_leader_changes "${CONTROL[@]}"
  judge_steady_client
  expect_converged
}

part_deleted_server() {
  local address
  address=$(server_of control-1 .public_net.ipv4.ip)
  story_deleted_server
  expect_equal "the address, which another host key had" "$(server_of control-1 .public_net.ipv4.ip)" "$address"
}

part_destroy() {
  story_destroy
  expect_equal "the machines" "$(slipway lab list | grep -c ^server- || true)" 0
  expect_equal "the stranger" "$(hcloud_api GET '/servers?name=cloud-control-1' | jq -c .servers)" "$(<stranger.json)"
}

no_cluster
start_hetzner
echo k3v9x2m7q4w8 >id
hcloud_api POST /servers '{"name": "cloud-control-1", "server_type": "cpx22", "image": "debian-13", "start_after_create": false}' >/dev/null
vital_parts create
hcloud_api GET '/servers?name=cloud-control-1' | jq -c .servers >stranger.json
parts fresh_runner resize deleted_server destroy
expect_no_violations
