# shellcheck shell=bash
# On the stand-in for Hetzner Cloud: a private server behind a jump host in an existing network, pods routed by that
# network, volumes, the PROXY protocol, hosts that are moved off a load balancer, and a host that changes its location.

source "$ROOT/tests/lab/lib/hetzner.sh"
source "$ROOT/tests/lab/lib/hetzner_story.sh"

has_succeeded() { hcloud_api GET "/actions/$1" | jq -e '.action.status == "success"'; }

# act PATH [BODY]: waits for the action.
act() {
  local id
  id=$(hcloud_api POST "$@" | jq -er .action.id)
  wait_for 60 has_succeeded "$id"
}

make_bastion() {
  local network server
  hcloud_api POST /placement_groups '{"name": "spread", "type": "spread"}' >/dev/null
  network=$(hcloud_api POST /networks '{"name": "shared", "ip_range": "10.16.0.0/14",
    "subnets": [{"type": "cloud", "network_zone": "eu-central", "ip_range": "10.16.20.0/24"}]}' | jq -er .network.id)
  act /servers '{"name": "bastion", "server_type": "cpx12", "image": "debian-13", "location": "nbg1", "ssh_keys": ["mykey"],
    "start_after_create": false}'
  server=$(hcloud_api GET '/servers?name=bastion' | jq -e '.servers[0]')
  act "/servers/$(jq .id <<<"$server")/actions/attach_to_network" "{\"network\": $network, \"ip\": \"10.16.20.1\"}"
  act "/servers/$(jq .id <<<"$server")/actions/poweron"
  printf '%s\n' "Host bastion" "HostName $(jq -r .public_net.ipv4.ip <<<"$server")" "User root" "IdentityFile \"$PWD/id_ed25519\"" \
    "UserKnownHostsFile \"$PWD/known_hosts\"" "StrictHostKeyChecking accept-new" "BatchMode yes" >ssh_config
  wait_for 300 in_lab ssh -n -F ssh_config bastion true
}

part_create() {
  cluster_file hetzner-options >cluster.yaml
  kill_apply_at "create-machine.*done"
  bring_up
  slipway status -o json | jq -er .id >id
  wait_for 60 nodes_ready 3
  expect_equal "control-1's public address" "$(ours servers control-1 | jq '.[0].public_net.ipv4')" null
  expect_traffic "${WORKERS[@]}"
  expect_equal "tunnels" "$(on workers-1 'ip -o link show type vxlan')" ""
  on workers-2 'mountpoint /data && echo kept >/data/mark && sync'
  expect_converged
}

# The signature of version 2, and at the end the client's address.
hears_client() {
  { lab_curl --max-time 5 --http0.9 "http://$1/" || true; } | tr -s ' ' |
    grep '^ 13 10 13 10 0 13 10 81 85 73 84 10 .* 198 51 100 1$'
}

part_proxy_protocol() {
  local host
  for host in "${WORKERS[@]}"; do
    kubectl run "listener-$host" --image "$IMAGE" --image-pull-policy Never --overrides "{\"spec\": {\"hostNetwork\": true, \"nodeName\": \"$host\"}}" \
      -- nc -ll -p 80 -e sh -c 'head -c 20 | od -An -tu1 -w20'
  done
  wait_for 120 hears_client "$(ours load_balancers web | jq -er '.[0].public_net.ipv4.ip')"
  kubectl delete pods listener-workers-{1,2} --grace-period=1
}

part_balancer_goes() {
  on workers-1 'cat /etc/slipway/slipway-proxy/config.json' >proxy.json
  expect_json proxy.json '.servers == ["10.16.22.1:6443"]'
  start_steady_client
  sed -i 's/name: inside, type: lb21, location: nbg1/name: inside, location: fsn1/' cluster.yaml
  slipway apply --yes --allow replace
  sleep 5 # So that the clients are heard from after it has gone.
  judge_steady_client
  on workers-1 'cat /etc/slipway/slipway-proxy/config.json' >proxy.json
  expect_json proxy.json '.servers == ["10.16.22.3:6443"]'
  expect_equal "the load balancer's locations" "$(ours load_balancers inside | jq -r '.[].location.name')" fsn1
  expect_converged
}

part_volume_outlasts_server() {
  slipway replace workers-2 --yes --allow replace
  expect_equal "the volume's content" "$(on workers-2 'cat /data/mark')" kept
  expect_node_names_server workers-2
}

part_new_location() {
  sed -i 's/locations: \[fsn1, nbg1\]/locations: [hel1, nbg1]/' cluster.yaml
  slipway apply --yes --allow replace 2>progress.log
  has_in_order progress.log "workers-1-hel1.*await-node.*done" "workers-1[^-].*drain" || fail "$(<progress.log)"
  has_no_server workers-1
  wait_for 60 nodes_ready 3
  expect_traffic workers-1-hel1 workers-2
  on workers-1-hel1 'mountpoint /data'
  expect_converged
}

part_destroy() {
  slipway destroy --yes
  hetzner_control state >state.json
  expect_json state.json '[.servers[].name] == ["bastion"]' '[.networks[] | .name, .routes] == ["shared", []]' \
    '[.placement_groups[].name] == ["spread"]' '.firewalls + .volumes + .load_balancers == []'
}

no_cluster
start_hetzner
make_bastion
vital_parts create
parts proxy_protocol balancer_goes volume_outlasts_server new_location destroy
expect_no_violations
