# shellcheck shell=bash
# The user's RSA intermediate signs, on a host with the role `ca` and a data disk. No other host has a CA's key, and a
# worker that is removed gets nothing more.

source "$ROOT/tests/lab/lib/servers.sh"
SIGNER=192.168.77.5

part_create() {
  no_cluster
  make_ca root
  openssl genrsa -traditional -out issuing.key 2048
  openssl req -x509 -config /dev/null -key issuing.key -out issuing.crt -days 200 -subj /CN=issuing -CA root.crt \
    -CAkey root.key -addext basicConstraints=critical,CA:TRUE,pathlen:0 -addext keyUsage=critical,keyCertSign
  cat root.crt issuing.crt | sed 's/$/\r/' >chain.crt
  cluster_file own-ca >cluster.yaml
  slipway apply --stage --yes
  on ca-1 'truncate -s 64M /keys.img; losetup /dev/loop0 /keys.img'
  bring_up
  nodes_ready 2
  expect_traffic all-1 workers-1
  mv issuing.key issuing.key.away
  expect_converged
}

part_chain() {
  lab_curl --fail --cacert root.crt https://192.168.77.11:6443/readyz
  leaf_of workers-1 kubelet-client | openssl x509 -noout -text >output
  expect_text output secp384r1 "Issuer: CN = issuing"
  step "what the root has signed for others is no login"
  make_leaf outsider root DNS:outsider
  expect_equal "the answer" "$(lab_curl --cacert root.crt --cert outsider.crt --key outsider.key -o /dev/null \
    -w '%{http_code}' https://192.168.77.11:6443/api)" 401
  lab_curl --fail http://192.168.77.21:9449/metrics >output
  expect_text output 'slipway_certificate_expiry_timestamp_seconds{certificate="kubelet-client",ca="kubernetes"}'
  on ca-1 'stat -c "%U %a" ~admin/.ssh/authorized_keys; cat ~admin/.ssh/authorized_keys' >output
  expect_text output "admin 600" 'command="sudo -n /opt/slipway/bin/slipway node observe"'
}

part_keys_apart() {
  local host
  expect_equal "the keys' disk" "$(on ca-1 'findmnt -no SOURCE -T /var/lib/slipway-ca/keys.json')" /dev/loop0
  cluster_secrets ca-1 | grep '^ca/' >secrets
  expect_equal "keys to look for" "$(cut -d' ' -f1 secrets | sort -u | wc -l)" 4
  for host in all-1 workers-1; do
    on $host 'find /etc/slipway /var/lib/slipway /var/lib/slipway-ca -type f -exec cat {} + 2>/dev/null; journalctl -o cat' >everything
    expect_no_secret_in everything secrets
  done
  command_line all-1 kube-controller-manager >flags
  expect_no_text flags --cluster-signing
}

part_removed_worker() {
  local id
  id=$(cluster_id ca-1)
  identity_of workers-1
  ask_signer $SIGNER workers-1 workers-1 kubelet-client "$id" >reply
  expect_json reply '.result.certificates | has("kubelet-client")'
  sed -i '/^  workers:/,$d' cluster.yaml
  slipway apply --yes --allow delete
  ask_signer $SIGNER workers-1 workers-1 kubelet-client "$id" >reply
  expect_json reply '.error.message == "no host of the cluster has this identity key"'
}

# Nothing vouches for the successor of the user's CA, so the pods must know it before the API server switches.
part_next_ca() {
  make_ca next
  sed -i 's/chain.crt/next.crt/; s/issuing.key/next.key/' cluster.yaml
  expect_exit 1 "$SLIPWAY" apply --yes
  expect_text output "slipway rotate ca kubernetes"
  expect_exit 1 "$SLIPWAY" rotate ca kubernetes --yes
  expect_text output "not yet safe to switch" "Deployment default/left needs a restart"
  kubectl rollout restart deployment/left
  wait_for 120 rolled_out left
  kubectl exec deployment/left -- cat /var/run/secrets/kubernetes.io/serviceaccount/ca.crt >output
  expect_text output "$(sed -n 2p next.crt)"
  kubectl delete deployment right
  slipway rotate ca kubernetes --yes
  lab_curl --fail --cacert next.crt https://192.168.77.11:6443/readyz
  expect_converged
}

vital_parts create
parts chain keys_apart removed_worker next_ca
