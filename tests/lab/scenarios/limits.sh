# shellcheck shell=bash
# What a worker's identity, an observer's key and a person's credentials can and cannot do.

SIGNER=192.168.77.2

part_cluster() { shared_cluster; }

part_worker() {
  local id leaf
  id=$(cluster_id control-1)
  identity_of workers-1
  ask_signer $SIGNER workers-1 workers-1 kubelet-client "$id" >reply
  jq -r '.result.certificates["kubelet-client"]' reply | openssl x509 -noout -subject >output
  expect_text output "system:node:workers-1"
  for leaf in agent-admin etcd-peer api-etcd-client api-server; do
    ask_signer $SIGNER workers-1 workers-1 $leaf "$id" >reply
    expect_json reply ".error.message == \"the record grants workers-1 no certificate named $leaf\""
  done
  ask_signer $SIGNER workers-1 workers-2 kubelet-client "$id" >reply
  expect_json reply '.error.message | contains("in the name of another host")'
  echo '{"version": 1, "method": "read-values", "arguments": {"names": ["ca/etcd/key"]}}' | tell_signer $SIGNER workers-1 >reply
  expect_json reply '.error.message | contains("cannot ask each other")'
  rm workers-1.key
  on control-1 'journalctl -u slipway-signer -o cat' >output
  expect_text output "signed kubelet-client for workers-1: user=system:node:workers-1" "refused $BRIDGE: the record grants"
}

# logs_in KEY: as the lab's own configuration does, but with that key alone.
logs_in() { timeout 60 ssh -F "$1.config" workers-1 "${2:-true}"; }

# as KEY COMMAND...: Slipway, for the holder of that key. ssh is given their configuration in place of the lab's.
as() { PATH=$PWD/$1.bin:$PATH "$SLIPWAY" "${@:2}"; }

new_person() {
  rm -rf "$1" "$1".*
  ssh-keygen -q -t ed25519 -N '' -f "$1"
  sed "s|IdentityFile .*|IdentityFile $PWD/$1|" "$(slipway lab ssh-config)" >"$1.config"
  mkdir "$1.bin"
  cat >"$1.bin/ssh" <<SH
#!/bin/sh
[ "\$1" = -F ] || exit 255
shift 2
exec $(command -v ssh) -F "$PWD/$1.config" "\$@"
SH
  chmod +x "$1.bin/ssh"
}

# with_access ADMIN...
with_access() {
  local name
  cat without-access.yaml
  echo "access:"$'\n'"  observers: {ci: '$(<ci.pub)'}"$'\n'"  admins:"
  for name; do echo "    $name: $(<"$name.pub")"; done
}

part_access() {
  local name files
  for name in stays leaves ci; do new_person $name; done
  sed '/^access:/,$d' cluster.yaml >without-access.yaml
  with_access stays leaves >cluster.yaml
  slipway apply --yes
  logs_in leaves

  step "an observer plans and reads the status, and nothing else"
  expect_exit 0 as ci plan --detailed-exitcode
  expect_exit 0 as ci status
  files=$(file_versions)
  { cat cluster.yaml && echo 'kubelet: {maxPods: 99}'; } >edited.yaml
  expect_exit 2 as ci plan --detailed-exitcode -f edited.yaml
  for name in "apply --yes -f edited.yaml" "rotate all --yes" kubeconfig "logs control-1" "ssh control-1 -- id"; do
    # shellcheck disable=SC2086 # Several words.
    expect_exit 1 as ci $name
    expect_text output "an observer's"
  done
  expect_exit 1 logs_in ci 'cat /var/lib/slipway/identity.key'
  expect_no_text output "PRIVATE KEY"
  expect_exit 255 timeout 60 ssh -F ci.config -W 127.0.0.1:22 workers-1
  expect_equal "the files" "$(file_versions)" "$files"

  step "a key is taken away, but not by its holder"
  with_access stays >cluster.yaml
  expect_exit 1 as leaves apply --yes
  expect_text output "this would lock you out"
  as stays apply --yes
  for name in "${HOSTS[@]}"; do expect_exit 255 timeout 60 ssh -F leaves.config "$name" true; done
  cp without-access.yaml cluster.yaml
  slipway apply --yes
  expect_exit 255 logs_in stays
  expect_exit 255 logs_in ci
}

part_kubeconfig() {
  local whoami=(--cache-dir "$WORK/kubectl" auth whoami -o 'jsonpath={.status.userInfo.username} {.status.userInfo.groups[*]}')
  cp admin.conf merged.conf
  slipway kubeconfig --user reader --group one --group two --ttl 10m --merge merged.conf
  expect_equal "who" "$("$KUBECTL" --kubeconfig merged.conf "${whoami[@]}")" "reader one two system:authenticated"
  expect_exit 1 "$KUBECTL" --kubeconfig merged.conf get nodes
  "$KUBECTL" --kubeconfig merged.conf --context lab get nodes
  KUBECONFIG=$PWD/merged.conf slipway kubeconfig --exec --merge
  expect_equal "who" "$(cd / && "$KUBECTL" --kubeconfig "$OLDPWD/merged.conf" "${whoami[@]}")" \
    "slipway-admin slipway:admins system:authenticated"
}

part_presented() {
  wait_for 120 ports_are_current
  expect_equal "what status says of the API's port" \
    "$(jq -r '.hosts[0].presented[] | select(.port == 6443).sha256' status.json)" \
    "$(in_lab timeout 60 openssl s_client -connect $SIGNER:6443 2>/dev/null | fingerprint)"
}

vital_parts cluster
parts worker access kubeconfig presented
