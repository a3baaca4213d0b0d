# shellcheck shell=bash
# Hetzner's own clients, as Debian has them, work with the stand-in for its API. Needs no machine.

source "$ROOT/tests/lab/lib/servers.sh"

clients_recipe() {
  unpack_debian_packages "$LAB_SUITE" "$@"
  debian_package_version hcloud-cli >"$1/cli-version"
}

hcloud() { timeout 60 "$CLIENTS/usr/bin/hcloud" --poll-interval 50ms "$@"; }

control() { curl -fsS --noproxy '*' --max-time 10 "${HCLOUD_ENDPOINT%/v1}/control/$1"; }

drive_cli() {
  local number server kind
  hcloud server-type list -o noheader >types
  hcloud ssh-key create --name cli --public-key 'ssh-ed25519 YWJj cli'
  hcloud network create --name cli --ip-range 10.0.0.0/16
  hcloud network add-subnet cli --type cloud --network-zone eu-central --ip-range 10.0.0.0/24
  hcloud network add-route cli --destination 10.244.0.0/24 --gateway 10.0.0.10
  hcloud placement-group create --name cli --type spread
  hcloud firewall create --name cli
  hcloud firewall add-rule cli --direction in --protocol tcp --port 22 --source-ips 0.0.0.0/0

  local create=(hcloud server create --type cpx22 --image debian-13 --location fsn1 --ssh-key cli --label by=cli)
  "${create[@]}" --name first --firewall cli --placement-group cli --start-after-create=false
  hcloud server attach-to-network first --network cli --ip 10.0.0.10
  hcloud server poweron first
  hcloud server set-rdns first --hostname first.slipway.test
  hcloud server describe first >described
  hcloud server poweroff first
  hcloud server change-type first cpx32
  hcloud volume create --name cli --size 10 --server first
  hcloud volume resize cli --size 20
  hcloud volume detach cli

  hcloud load-balancer create --name cli --type lb11 --location fsn1
  hcloud load-balancer attach-to-network cli --network cli --ip 10.0.0.5
  hcloud load-balancer add-service cli --protocol tcp --listen-port 443 --destination-port 6443
  hcloud load-balancer add-target cli --server first --use-private-ip
  hcloud load-balancer describe cli >balancer
  hcloud load-balancer delete cli

  for number in {1..51}; do "${create[@]}" --name "cli-$number" >/dev/null; done
  hcloud server list -l by=cli -o noheader -o columns=name >servers
  while read -r server; do hcloud server delete "$server" >/dev/null; done <servers
  sleep 1 # This client does not wait for a deletion.
  for kind in volume firewall placement-group network ssh-key; do hcloud "$kind" delete cli; done
}

drive_python() {
  PYTHONPATH=$CLIENTS/usr/lib/python3/dist-packages timeout 300 /usr/bin/python3 -B "$ROOT/tests/hetzner/python_client.py"
}

# in_isolation FUNCTION OPTION...: in a network of its own, so that a client can reach nothing but the stand-in.
in_isolation() {
  ip link set lo up
  : >served
  timeout 600 "$ROOT/build/fake-hetzner" --listen 127.0.0.1:0 --print-tokens --action-time 20ms "${@:2}" >served &
  # shellcheck disable=SC2064 # The id is known now.
  trap "kill -- $!; wait" EXIT
  for _ in {1..300}; do
    if [[ -s served ]]; then break; fi
    sleep 0.1
  done
  { read -r HCLOUD_ENDPOINT && read -r HCLOUD_TOKEN; } <served || exit 1
  export HCLOUD_ENDPOINT HCLOUD_TOKEN
  "$1"
  control state >state.json
  control calls >calls.json
  control violations >violations.json
}

# run_client FUNCTION: leaves ./state.json, ./calls.json and ./violations.json.
run_client() {
  local options=()
  [[ ! -f $OPENAPI ]] || options=(--openapi "$OPENAPI" --lenient)
  {
    declare -f hcloud control in_isolation "$1"
    echo 'in_isolation "$@"'
  } >isolated.sh
  expect_exit 0 env -i "PATH=$PATH" "HOME=$PWD" "ROOT=$ROOT" "CLIENTS=$CLIENTS" \
    unshare --net bash -eu isolated.sh "$1" "${options[@]}"
  expect_equal "what is left" "$(jq -c '[.[][].name]' state.json)" '[]'
  jq -e 'any(.target | test("^/v1/servers.*[?&]page=2"))' calls.json >/dev/null || fail "no second page was asked for"
}

# expect_violations VIOLATION...: whatever their IDs, and however often.
expect_violations() {
  [[ -f $OPENAPI ]] || return 0
  expect_equal violations "$(jq -r 'map(gsub("[0-9]{4,}"; "ID")) | unique[]' violations.json)" "$(printf '%s\n' "$@")"
}

need_packages python3 iproute2
CLIENTS=$(cached hetzner-clients "$LAB_SUITE" clients_recipe hcloud-cli \
  python3-{hcloud,requests,urllib3,idna,certifi,charset-normalizer,dateutil})
OPENAPI=$ROOT/../shared/data/hetzner/cloud.spec.json
[[ -f $OPENAPI ]] || figure "skipped the check against Hetzner's OpenAPI document, which is absent"
"$ROOT/scripts/build.sh" fake-hetzner
rm -rf "$WORK/hetzner" && mkdir -p "$WORK/hetzner"
cd "$WORK/hetzner" || exit

step "the Python client"
run_client drive_python
figure "$(tail -n 1 output): $(jq length calls.json) requests"
# Both clients send IDs as numbers where the document asks for an "ID or name" as a string.
expect_violations \
  "POST /v1/load_balancers: body."{load_balancer_type,location}" has the wrong type" \
  "POST /v1/servers: body."{image,location,server_type}" has the wrong type"

step "the command line"
run_client drive_cli
figure "hcloud $(<"$CLIENTS/cli-version"): $(jq length calls.json) requests"
expect_equal "servers listed" "$(sort -u servers | wc -l)" 52
expect_text types cpx62
expect_text described running 10.0.0.10 first.slipway.test
expect_text balancer 10.0.0.5 healthy
# The first four are habits of a client from 2023.
expect_violations \
  "GET /v1/actions?id=ID&page=1: query.page is unknown" \
  "GET /v1/server_types?per_page=50&sort=id%3Aasc: query.sort is unknown" \
  "POST /v1/load_balancers/ID/actions/add_service: body.health_check is required" \
  "POST /v1/networks/ID/actions/add_subnet: body.gateway is unknown" \
  "POST /v1/servers/ID/actions/change_type: body.server_type has the wrong type" \
  "POST /v1/servers: body."{image,server_type}" has the wrong type"
