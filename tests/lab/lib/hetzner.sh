# shellcheck shell=bash
# A stand-in for Hetzner Cloud: fake-hetzner as its API, with lab machines for servers and HAProxy for load balancers.

source "$ROOT/scripts/lib/cache.sh"
source "$ROOT/scripts/lib/debian.sh"

FAKE_HETZNER=$ROOT/build/fake-hetzner
HETZNER_DRIVER=$ROOT/tests/lab/fixtures/hetzner-driver.sh
HETZNER_OPENAPI=$ROOT/../shared/data/hetzner/cloud.spec.json
export HETZNER_LAB=hetzner
SSH_KEY_NAME=mykey
# shellcheck disable=SC2034 # For the scenarios' servers and the steady client.
BRIDGE=198.51.100.1 LEDGER=198.51.100.1:7999

# Follows no_cluster. The API's log, with the driver's complaints, is ./hetzner.log.
start_hetzner() {
  local options=(--listen 127.0.0.1:4000 --driver "$HETZNER_DRIVER") tokens
  "$ROOT/scripts/build.sh" fake-hetzner
  HETZNER_KERNEL=$(artifact kernel)
  HETZNER_IMAGE=$("$ROOT/scripts/lab/cloud-image.sh")
  HETZNER_HAPROXY=$(cached haproxy "" unpack_haproxy "$LAB_SUITE")
  export HETZNER_KERNEL HETZNER_IMAGE HETZNER_HAPROXY
  if [[ -f $HETZNER_OPENAPI ]]; then
    options+=(--openapi "$HETZNER_OPENAPI")
  else
    figure "skipped: the check of requests against Hetzner's OpenAPI document, which is not in ../shared/data"
  fi

  trap stop_hetzner EXIT
  "$HETZNER_DRIVER" open
  "$SLIPWAY" lab --name "$HETZNER_LAB" exec -- timeout -k 10 3h "$FAKE_HETZNER" "${options[@]}" >hetzner.out 2>hetzner.log &
  HETZNER_PID=$!
  move_tools_inside "$HETZNER_LAB"
  wait_for 30 grep -q ^http hetzner.out
  tokens=$("$FAKE_HETZNER" --print-tokens)
  HCLOUD_ENDPOINT=$(sed -n 1p hetzner.out)
  HCLOUD_TOKEN=$(sed -n 1p <<<"$tokens")
  # shellcheck disable=SC2034 # For the scenario.
  HCLOUD_READ_ONLY_TOKEN=$(sed -n 2p <<<"$tokens")
  export HCLOUD_ENDPOINT HCLOUD_TOKEN

  ssh-keygen -q -t ed25519 -N '' -C "$SSH_KEY_NAME" -f id_ed25519
  hcloud_api POST /ssh_keys "$(jq -n --arg name "$SSH_KEY_NAME" --arg key "$(<id_ed25519.pub)" '{$name, public_key: $key}')" >/dev/null
}

# With SLIPWAY_KEEP_LAB set, the machines stay to be looked at.
stop_hetzner() {
  end_jobs
  [[ -z ${HETZNER_PID:-} ]] || wait "$HETZNER_PID" || true
  "$HETZNER_DRIVER" close || true
  [[ -n ${SLIPWAY_KEEP_LAB:-} ]] || "$SLIPWAY" lab --name "$HETZNER_LAB" destroy
}

# hcloud_api METHOD PATH [BODY]: prints the reply, and fails if it is an error.
hcloud_api() {
  lab_curl --fail-with-body -g -X "$1" -H "Authorization: Bearer $HCLOUD_TOKEN" \
    ${3:+-H 'Content-Type: application/json' -d "$3"} "$HCLOUD_ENDPOINT$2"
}

# hetzner_control state|violations|calls
hetzner_control() { lab_curl --fail-with-body "${HCLOUD_ENDPOINT%/v1}/control/$1"; }

expect_no_violations() {
  hetzner_control violations >violations.json
  expect_json violations.json '. == []'
}

on_operators_network() { in_lab "$@"; }

# Writes an ssh configuration that reaches each host, past any firewall and whatever its host key, and prints its path.
hetzner_ssh_config() {
  local config=$WORK/cluster/inside/ssh_config
  {
    jq -r '.[] | "Host \(.labels["slipway.dev/name"] // .name) server-\(.id)\n  HostName \(.private_net[0].ip // .public_net.ipv4.ip)"' \
      "$SLIPWAY_LAB_DIR/$HETZNER_LAB/hetzner/servers.json"
    # The group is the one that the driver lets into private networks.
    cat <<CONFIG
Host *
  ProxyCommand setpriv --regid 65534 --keep-groups ${SLIPWAY@Q} lab connect %h %p
  User root
  IdentityFile "$WORK/cluster/id_ed25519"
  IdentitiesOnly yes
  StrictHostKeyChecking no
  UserKnownHostsFile /dev/null
  BatchMode yes
  LogLevel ERROR
CONFIG
  } >"$config.$BASHPID"
  mv "$config.$BASHPID" "$config"
  echo "$config"
}

# Takes the place of the one in restarts.sh, since these machines do not have the lab's keys.
running_machines() {
  local config
  config=$(hetzner_ssh_config)
  "$SLIPWAY" lab list | awk -v config="$config" '
    FILENAME == config { if ($1 == "Host") host[$3] = $2; next }
    $2 == "running" && $1 in host { print host[$1], config }' "$config" -
}
