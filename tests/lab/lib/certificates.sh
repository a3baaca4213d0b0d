# shellcheck shell=bash
# Looking at a cluster's certificates and keys.

LEAVES=/etc/slipway/pki/leaf

# leaf_of HOST NAME
leaf_of() { on "$1" "sudo cat $LEAVES/$2.crt"; }
fingerprint() { openssl x509 -outform DER | sha256sum | cut -d' ' -f1; }

# spellings NAME: for the secret on standard input, lines of NAME and a piece of it: plain, and in base64 at each of
# the three offsets that it may have in a longer text.
spellings() {
  local secret pad
  read -r secret
  echo "$1 $secret"
  for pad in '' x xx; do
    echo "$1 $(printf '%s' "$pad$secret" | base64 -w0 | sed -E 's/^.{4}//; s/.{4}$//')"
  done
}

# cluster_secrets HOST: the spellings of each of the cluster's keys that it holds. Of a PEM, the second line of the body
# stands for the whole.
cluster_secrets() {
  local name piece
  on "$1" 'sudo cat /var/lib/slipway/values.json /var/lib/slipway-ca/keys.json' |
    jq -r '.entries | to_entries[] | select(.key | endswith("key")) | "\(.key) \(.value | split("\n") | .[2] // .[0])"' |
    while read -r name piece; do spellings "$name" <<<"$piece"; done
}

# expect_no_secret_in FILE SPELLINGS
expect_no_secret_in() {
  local name piece
  [[ -s $1 && -s $2 ]] || fail "$1 or $2 is empty, which proves nothing"
  while read -r name piece; do
    if grep -qaF -- "$piece" "$1"; then fail "$name is in $1"; fi
  done <"$2"
}

# ports_are_current [COMPONENT]: every port but that component's presents the certificate that its file has.
ports_are_current() {
  "$SLIPWAY" status -o json >status.json
  jq -e --arg spared "${1:-}" '[.hosts[].presented[]?] | length > 0 and all(.current or .component == $spared)' status.json
}

# identity_of HOST: copies its identity key to HOST.key, with a certificate for TLS.
identity_of() {
  on "$1" 'sudo cat /var/lib/slipway/identity.key' >"$1.key"
  openssl req -x509 -config /dev/null -key "$1.key" -subj /CN=any -days 1 -out "$1.crt"
}

# tell_signer ADDRESS HOST: sends the line on standard input, with the key that identity_of has copied.
tell_signer() { in_lab timeout 30 openssl s_client -quiet -connect "$1:7447" -cert "$2.crt" -key "$2.key" 2>>signer-calls.log; }

# ask_signer ADDRESS HOST CLAIMED_HOST LEAF CLUSTER_ID: asks for a certificate as the renewer would, and prints the reply.
ask_signer() {
  local keys
  openssl genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-256 -out asked.key
  { printf '\x30\x62\x02\x01\x00\x30\x00' && openssl pkey -in asked.key -pubout -outform DER && printf '\xa0\x00'; } >asked.der
  keys=$(jq -ncS --arg leaf "$4" --rawfile key <(openssl pkey -in asked.key -pubout) \
    --arg proof "$(openssl dgst -sha256 -sign asked.key asked.der | base64 -w0)" '{($leaf): {publicKey: $key, proof: $proof}}')
  jq -jncS --arg id "$5" --arg host "$3" --argjson keys "$keys" '["slipway-sign-1", $id, $host, $keys]' >asked.json
  jq -nc --arg host "$3" --argjson keys "$keys" --arg signature "$(openssl dgst -sha256 -sign "$2.key" asked.json | base64 -w0)" \
    '{version: 1, method: "sign", arguments: {host: $host, keys: $keys, signature: $signature}}' | tell_signer "$1" "$2"
}
