# shellcheck shell=bash
# Debian's cfssl signs a cluster's Kubernetes certificates through `authsign`, at creation and when the host renews.

source "$ROOT/tests/lab/lib/servers.sh"

no_cluster
package=$(debian_package golang-cfssl)
make_ca ca
make_ca signing
make_leaf servers ca "IP:$BRIDGE"
CFSSL_AUTH_KEY=$(new_secret)
export CFSSL_AUTH_KEY
jq -n --arg key "$CFSSL_AUTH_KEY" 'def profile($expiry; $usages): {expiry: $expiry, auth_key: "k", usages: (["signing"] + $usages)};
  {auth_keys: {k: {type: "standard", key: $key}}, signing: {default: profile("1h"; ["server auth"]), profiles: {
    cluster: profile("15m"; ["key encipherment", "server auth", "client auth"]), people: profile("2h"; ["client auth"])}}}' >cfssl.json
cluster_file cfssl >cluster.yaml
slipway apply --stage --yes
serve cfssl "$package/usr/bin/cfssl" serve -address "$BRIDGE" -ca signing.crt -ca-key signing.key -config cfssl.json \
  -tls-cert servers.crt -tls-key servers.key
wait_for 30 lab_curl --cacert ca.crt "https://$BRIDGE:8888/api/v1/cfssl/health"

step "a wrong key, and a profile that cfssl does not have"
CFSSL_AUTH_KEY=$(new_secret) expect_exit 1 "$SLIPWAY" apply --yes
expect_text output "invalid token"
cp output shown
sed 's/profile: cluster/profile: clutser/' cluster.yaml >misspelt.yaml
expect_exit 1 "$SLIPWAY" apply --yes -f misspelt.yaml
expect_text output "Its profile 'clutser' must exist"

slipway apply --yes
slipway kubeconfig --ttl 2h >admin.conf
nodes_ready 1
expect_equal "the admin's groups" "$(kubectl auth whoami -o 'jsonpath={.status.userInfo.groups[*]}')" \
  "slipway:admins system:authenticated"
leaf_of all-1 api-server >first.crt
openssl verify -CAfile signing.crt first.crt
has_renewed() { [[ $(leaf_of all-1 api-server | fingerprint) != "$(fingerprint <first.crt)" ]]; }
wait_for 300 has_renewed
wait_for 120 ports_are_current kubelet
expect_converged

spellings authKey <<<"$CFSSL_AUTH_KEY" >secrets
on all-1 'journalctl -o cat; cat /proc/[0-9]*/cmdline /var/lib/slipway/record.json 2>/dev/null; true' >>shown
cat output applied.json >>shown
expect_no_secret_in shown secrets
