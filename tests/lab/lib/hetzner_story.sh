# shellcheck shell=bash
# A cluster's life on Hetzner Cloud, for the stand-in and the live service alike. Needs hcloud_api, and ./id_ed25519 as
# the project's key $SSH_KEY_NAME.

# write_story_file [SED_EXPRESSION]: the example, with the ID in ./id.
write_story_file() {
  sed -e "s/^name: .*/&\nid: $(<id)/; s/\[mykey\]/[$SSH_KEY_NAME]/; s/^  provider: .*/&\n  ssh: {identityFile: id_ed25519}/" \
    -e "${1:-}" "$ROOT/examples/hetzner.yaml" >cluster.yaml
}

# ours KIND [NAME]: prints the list of the cluster's.
ours() { hcloud_api GET "/$1?per_page=50&label_selector=slipway.dev/id%3D$(<id)${2:+,slipway.dev/name%3D$2}" | jq ".$1"; }
server_of() { ours servers "$1" | jq -er ".[0]$2"; }
has_no_server() { [[ $(ours servers "$1") == '[]' ]]; }
memory_of() { on "$1" "awk '/^MemTotal/ { print \$2 }' /proc/meminfo"; }

expect_node_names_server() {
  expect_equal "the provider ID of $1" "$(kubectl get node "$1" -o 'jsonpath={.spec.providerID}')" "hcloud://$(server_of "$1" .id)"
}

story_create() {
  local started=$SECONDS address
  write_story_file
  slipway plan >plan.txt
  expect_text plan.txt "Monthly cost"
  bring_up
  figure "from nothing to a serving cluster in $((SECONDS - started)) s"
  expect_text admin.conf "https://$(ours load_balancers nbg | jq -er '.[0].public_net.ipv4.ip'):6443"
  wait_for 60 nodes_ready 5
  expect_node_names_server workers-2
  expect_traffic "${WORKERS[@]}"
  expect_converged

  step "a server's own address serves SSH, without the key from its user data, and not the API"
  address=$(server_of control-1 .public_net.ipv4.ip)
  expect_equal "its host keys" "$(on_operators_network ssh-keyscan -T 30 "$address" | awk '!/^#/ { print $2 }')" ssh-ed25519
  expect_exit 28 on_operators_network curl -sk --noproxy '*' --max-time 5 "https://$address:6443/readyz"
}

story_resize() {
  local started=$SECONDS before id
  before=$(memory_of control-1) id=$(server_of control-1 .id)
  write_story_file 's/type: cpx22/type: cpx32/'
  slipway apply --yes
  figure "three control-plane hosts were resized in $((SECONDS - started)) s"
  expect_equal "the server" "$(server_of control-1 .id) $(server_of control-1 .server_type.name)" "$id cpx32"
  (($(memory_of control-1) > before * 5 / 4)) || fail "control-1 has no more memory than before"
  expect_equal "the cordons" "$(kubectl get nodes --field-selector spec.unschedulable=true -o name)" ""
}

story_deleted_server() {
  local started
  kubectl create secret generic precious --from-literal=value=precious
  hcloud_api DELETE "/servers/$(server_of control-1 .id)" >/dev/null
  wait_for 120 has_no_server control-1
  started=$SECONDS
  slipway apply --yes
  figure "the first control-plane server was rebuilt and rejoined in $((SECONDS - started)) s"
  wait_for 120 nodes_ready 5
  wait_for 120 hashes_agree 3
  expect_node_names_server control-1
  expect_equal "the Secret" "$(kubectl get secret precious -o 'jsonpath={.data.value}' | base64 -d)" precious
  expect_converged
}

story_destroy() {
  local kind
  expect_exit 1 slipway destroy <<<other
  expect_text output "server/control-1" "load-balancer/api-nbg-nbg1" "type the cluster's name"
  expect_equal "the servers after a wrong name" "$(ours servers | jq length)" 5
  slipway destroy <<<cloud
  for kind in servers load_balancers volumes placement_groups networks firewalls; do
    expect_equal "the $kind that are left" "$(ours "$kind")" '[]'
  done
}
