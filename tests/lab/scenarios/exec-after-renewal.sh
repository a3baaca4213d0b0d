# shellcheck shell=bash
# The first `kubectl exec` after a renewal works, on each API server whose renewer runs.

exec_through() { kubectl_at "$1" exec deployment/left -- true; }
# kubectl_at HOST ARGUMENT...: asks that host's API server and no other.
kubectl_at() {
  local address
  address=$(jq -er --arg host "$1" '.hosts[] | select(.name == $host) | .addresses[0]' status.json)
  in_lab env no_proxy='*' NO_PROXY='*' timeout 60 "$KUBECTL" --kubeconfig "$PWD/admin.conf" --server "https://$address:6443" "${@:2}"
}

shared_cluster
deploy left workers-1
wait_for 240 rolled_out left
slipway status -o json >status.json
for host in "${CONTROL[@]}"; do exec_through "$host"; done

on control-3 'systemctl kill -s STOP slipway-renewer'
slipway rotate certificates --yes
sleep 5
exec_through control-1
exec_through control-2
# The server also looks by itself, every five minutes, so this is reported and not required.
if exec_through control-3; then verdict=worked; else verdict=failed; fi
figure "without the renewer's help, the first exec $verdict"
on control-3 'systemctl kill -s CONT slipway-renewer'
