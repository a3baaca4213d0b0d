#!/usr/bin/env bash
# Usage: pki.sh SLIPWAY
# The user's CA and keys as `validate` reads them, and `render --assets`, with the stock openssl on the other side.

source "$(dirname "$0")/scratch.sh"

# with SETTINGS: writes cluster.yaml.
with() { { cat "$ROOT/examples/ssh.yaml" && echo "$1"; } >cluster.yaml; }
with_ca() { with "pki: {ca: {certificate: {file: $1}, key: {file: $2}}}"; }
refused() {
  expect_exit 1 "$slipway" validate
  expect_text output "cluster.yaml:" "$@"
  expect_no_text output "PRIVATE KEY" BEGIN
}
# certificate NAME OPTION...: for NAME.key.
certificate() { openssl req -x509 -config /dev/null -key "$1.key" -out "$1.crt" -days 30 -subj "/CN=$1" "${@:2}"; }
CA=(-addext "basicConstraints=critical,CA:TRUE" -addext "keyUsage=critical,keyCertSign")

openssl ecparam -name secp384r1 -genkey -out root.key
certificate root "${CA[@]}"
openssl genrsa -traditional -out issuing.key 2048
certificate issuing "${CA[@]}" -CA root.crt -CAkey root.key
openssl genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-256 -out leaf.key
certificate leaf -addext basicConstraints=CA:FALSE
cat root.crt issuing.crt >chain.crt

step "a CA in any usual encoding and order"
openssl pkey -in issuing.key -out pkcs8.key
{ printf '\xef\xbb\xbf' && openssl x509 -in issuing.crt -text && cat root.crt; } | sed 's/$/\r/' >saved.crt
cat issuing.key chain.crt >all.pem
for pair in "root.crt root.key" "issuing.crt issuing.key" "chain.crt pkcs8.key" "saved.crt issuing.key" "all.pem all.pem"; do
  with_ca "${pair% *}" "${pair#* }"
  expect_exit 0 "$slipway" validate
done

step "each bad one is refused with the cause"
with_ca root.crt issuing.key && refused "pki.ca.key is not the key of pki.ca.certificate"
with_ca chain.crt root.key && refused "leave only the CA and its issuers"
with_ca leaf.crt leaf.key && refused "'leaf' is not a CA"
cat issuing.crt leaf.crt >mixed.crt
with_ca mixed.crt issuing.key && refused "'leaf' is no issuer"
for limit in "nameConstraints=permitted;DNS:corp.example" extendedKeyUsage=serverAuth; do
  certificate leaf "${CA[@]}" -addext "$limit"
  with_ca leaf.crt leaf.key && refused "what it signs would be refused"
done
openssl genrsa -out weak.key 1024
certificate weak "${CA[@]}"
with_ca weak.crt weak.key && refused "too weak"
openssl x509 -in root.crt -key root.key -days -1 -out expired.crt
with_ca expired.crt root.key && refused "'root' expired at"
openssl pkey -in root.key -aes256 -passout pass:secret -out locked.key
openssl rsa -in issuing.key -traditional -aes256 -passout pass:secret -out locked-old.key
for key in locked.key locked-old.key; do with_ca root.crt $key && refused "protected by a passphrase"; done
with "pki: {leafLifetime: 20m, renewal: {interval: 9m, jitter: 2m}}" && refused "cannot keep up" "as late as 11m"
with "pki: {renewal: {interval: 168h}}" && refused "cannot keep up"
with "pki: {ca: {lifetime: 200h}}" && refused "less than 3 times pki.leafLifetime"
with "pki: {cfssl: {url: 'http://192.0.2.5', authKey: {env: KEY}}}" && KEY=nothex refused "needs pki.ca.certificate" "hex digits"

step "people's keys"
for type in ed25519 ecdsa rsa; do
  ssh-keygen -q -t $type -N '' -f $type
  with "access: {admins: {one: '$(<$type.pub)'}}"
  "$slipway" plan --from "$ROOT/examples/ssh.yaml" >output
  expect_text output "$(ssh-keygen -lf $type.pub | cut -d' ' -f2)"
done
with "access: {admins: {one: '$(<rsa.pub)'}, observers: {two: '$(<rsa.pub)'}}" && refused "also the key of access.admins.one"
with "access: {admins: {one: '$(head -c 100 rsa.pub)'}}" && refused "damaged or cut short"
with "access: {admins: {one: 'command=\"sh\" $(<rsa.pub)'}}" && refused "does not start with the type"

versions() { find "$1" -type f -name "$2" -exec sha256sum {} + | sort -k2; }

step "assets verify with openssl, are private, and keep their keys"
with ""
"$slipway" render --out out --assets
expect_equal "the modes" "$(find out/assets -printf '%y %m\n' | sort -u | xargs)" "d 700 f 600"
count=0
for leaf in out/assets/admin.crt out/assets/hosts/*/*.crt; do
  case $leaf in *etcd*) ca=etcd ;; *front-proxy*) ca=front-proxy ;; *) ca=kubernetes ;; esac
  openssl verify -x509_strict -CAfile "out/assets/ca/$ca.crt" "$leaf" >/dev/null
  cmp <(openssl x509 -in "$leaf" -noout -pubkey) <(openssl pkey -in "${leaf%.crt}.key" -pubout)
  count=$((count + 1))
done
((count > 40)) || fail "there are only $count certificates"
openssl verify -purpose sslserver -verify_hostname kubernetes.default.svc -CAfile out/assets/ca/kubernetes.crt \
  out/assets/hosts/cp-1/api-server.crt
expect_exit 2 openssl verify -CAfile out/assets/ca/kubernetes.crt out/assets/hosts/cp-1/etcd-peer.crt
expect_text out/assets/admin.kubeconfig "$(base64 -w0 out/assets/admin.key)"
all=$(versions out/assets '*') keys=$(versions out/assets '*.key')
"$slipway" render --out out --assets
"$slipway" render --out out
expect_equal "the folder" "$(versions out/assets '*')" "$all"
with "pki: {leafLifetime: 1h, keyAlgorithm: p384, ca: {commonName: Renamed}}"
"$slipway" render --out out --assets
expect_equal "the keys" "$(versions out/assets '*.key')" "$keys"
openssl verify -CAfile out/assets/ca/kubernetes.crt out/assets/admin.crt
expect_exit 1 openssl x509 -in out/assets/admin.crt -noout -checkend 3700
echo damaged >out/assets/ca/etcd.key
expect_exit 1 "$slipway" render --out out --assets
expect_text output ca/etcd.key
expect_equal "the damaged key" "$(<out/assets/ca/etcd.key)" damaged

step "assets from the user's intermediate verify under its root"
with_ca chain.crt issuing.key
expect_exit 1 "$slipway" render --out out --assets
expect_text output "another CA"
"$slipway" render --out own --assets
openssl verify -CAfile root.crt -untrusted own/assets/admin.crt own/assets/admin.crt
