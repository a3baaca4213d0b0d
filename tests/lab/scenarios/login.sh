# shellcheck shell=bash
# People who have only a kubeconfig with no secret in it log in with Chromium, and kubectl knows who they are. The issuers
# are npm's oidc-provider. One of them stands in for Dex, whose configuration goes to a chart that only stores it.

source "$ROOT/tests/lab/lib/servers.sh"

PLAYWRIGHT_VERSION=1.64.1
DEX=https://login.lab.test:9446
OWN=https://$BRIDGE:9445
API=192.168.77.11:6443
DEX_SCOPES=openid+email+federated:id+groups+profile

# as LOGIN COMMAND...: on that person's computer, which has no cluster file and no SSH key. What their browser shows goes
# to ./pages.
as() {
  local login=$1 home=$PWD/people/${1//\//-}
  shift
  mkdir -p "$home"
  in_lab timeout 300 env -i -C "$home" "HOME=$home" "PATH=$PWD/bin:$PATH" BROWSER=browser "LOGIN=$login" \
    "KUBECONFIG=$PWD/${CONFIG:-dex.conf}" "HTTPS_PROXY=http://$BRIDGE:3128" NO_PROXY=192.168.77.0/24 "$@"
}

name_and_groups() { jq -r '.status.userInfo | [.username] + .groups - ["system:authenticated"] | join(" ")'; }
who_is() { as "$1" kubectl auth whoami -o json | name_and_groups; }
grants() { grep -c "^$1" issuers.log || true; }

# holder_of TOKEN: who the API server takes them for, or "refused".
holder_of() {
  jq -n --arg token "$1" '{apiVersion: "authentication.k8s.io/v1", kind: "TokenReview", spec: {$token}}' |
    kubectl create --validate=false -o json -f - |
    jq -r '.status | if .authenticated then [.user.username] + .user.groups - ["system:authenticated"] | join(" ") else "refused" end'
}
dex_token() { id_token $DEX slipway "$1" $DEX_SCOPES; }
is_taken() { [[ $(holder_of "$1") != refused ]]; }

dex_config() { kubectl -n dex get secret dex -o 'jsonpath={.data.config\.json}' | base64 -d; }
new_users() {
  local name
  for name; do
    perl -e 'print "$ARGV[0]:", crypt($ARGV[1], q($2b$10$slipwayslipwayslipwayu)), "\r\n"' "$name" "$(new_secret)"
  done >staff.htpasswd
}

start_issuers() {
  local modules
  modules=$(npm_package "oidc-provider@$OIDC_PROVIDER_VERSION")
  serve issuers node "$FIXTURES/login/issuers.mjs" "$BRIDGE" "$modules"
  wait_for 60 lab_curl --fail --cacert ca.crt "$OWN/jwks"
}

part_machines() {
  local modules
  no_cluster
  command -v chromium >/dev/null || need_packages chromium
  modules=$(npm_package "playwright-core@$PLAYWRIGHT_VERSION")
  mkdir bin
  ln -s "$SLIPWAY" bin/slipway
  ln -s "$KUBECTL" bin/kubectl
  cat >bin/browser <<SCRIPT
#!/usr/bin/env bash
cd ${PWD@Q} && exec timeout 280 node ${FIXTURES@Q}/login/person.mjs ${modules@Q} $(command -v chromium) $BRIDGE "\$LOGIN" "\$1" >>pages 2>&1
SCRIPT
  chmod +x bin/browser
  make_ca ca
  make_leaf servers ca "IP:$BRIDGE,DNS:login.lab.test"
  openssl genpkey -quiet -algorithm RSA -out oidc.key
  openssl genpkey -quiet -algorithm RSA -out former.key
  openssl pkey -in former.key -pubout | sed 's/$/\r/' >former.pub
  new_users ann bob
  echo "\$HOME {{ $(new_secret) }}" >bind-password
  new_secret >client-secret
  cp -r "$FIXTURES/login/chart" chart
  cluster_file login >cluster.yaml
  slipway apply --stage --yes
  on all-1 "echo $BRIDGE login.lab.test | sudo tee -a /etc/hosts"
}

part_cluster() {
  bring_up
  cp applied.json first-plan.json
  slipway kubeconfig --login --server $API >dex.conf
  slipway kubeconfig --login --server $API --issuer "$OWN" >own.conf
  "$KUBECTL" --kubeconfig dex.conf config view --raw -o json >dex.json
  expect_json dex.json '.users | map(.user | keys) == [["exec"]]' '.users[0].user.exec.command == "slipway"'
  expect_no_text dex.conf "$WORK" "PRIVATE KEY"
  wait_for 60 is_taken "$(dex_token local/ann)"
}

part_browser() {
  local ada=corp/ada/developers/system:masters before started=$SECONDS
  : >pages
  expect_equal "who logged in" "$(who_is $ada)" "corp:ada corp:developers corp:system:masters"
  figure "from kubectl, through Chromium, to the answer of \`kubectl auth whoami\`: $((SECONDS - started)) s"
  wait_for 30 grep "You are logged in" pages

  step "her group has its role and no more, and the token is reused"
  before=$(grants slipway)
  as $ada kubectl get pods -A
  expect_exit 1 as $ada kubectl create configmap hers
  expect_text output 'User "corp:ada" cannot create'
  expect_equal "grants since the login" "$(grants slipway)" "$before"

  step "a user with a role of her own logs in by the command"
  expect_exit 0 as local/ann slipway login
  expect_text output "Logged in to $DEX"
  as local/ann kubectl create configmap "hers-$RANDOM"

  step "someone who cancels"
  expect_exit 1 as nobody kubectl auth whoami
  expect_text output "the issuer says: access_denied"
}

part_refresh() {
  local CONFIG=own.conf logins refreshes pids=() pid
  expect_equal "who logged in" "$(who_is bob)" "own:bob oidc:pilots"
  logins=$(grants "kubectl granted authorization_code")
  refreshes=$(grants "kubectl granted refresh_token")
  step "once the token has run out, four kubectls start at once"
  sleep 41
  for _ in 1 2 3 4; do
    as bob kubectl get pods -A &
    pids+=($!)
  done
  for pid in "${pids[@]}"; do wait "$pid"; done
  expect_equal "logins" "$(grants "kubectl granted authorization_code")" "$logins"
  expect_equal "refreshes" "$(grants "kubectl granted refresh_token")" $((refreshes + 1))

  expect_exit 0 as bob slipway login --logout
  expect_text issuers.log "kubectl revoked"
  expect_equal "tokens that are left" "$(find people/bob/.local -name '*.json')" ""
}

part_device() {
  local dee=local/dee login
  : >pages
  as $dee slipway login --device >device.log 2>&1 &
  login=$!
  wait_for 60 grep user_code= device.log
  as $dee browser "$(grep -o 'https://.*user_code=.*' device.log)"
  wait $login
  expect_text pages "Sign-in Success" "the page shows $(sed -n 's/.*Its code must be //p' device.log)"
  expect_equal "who logged in" "$(as $dee env BROWSER=false kubectl auth whoami -o json | name_and_groups)" staff:dee
}

part_names() {
  local login expected
  while read -r login expected; do
    expect_equal "the holder of $login" "$(holder_of "$(dex_token "$login")")" "$expected"
  done <<CASES
local/ann staff:ann
corp/ann/a corp:ann corp:a
cloud/ann cloud:name-of-ann
partner/ann partner:ann
partner/unverified refused
google/ann google:ann@lab.test
google/unverified refused
hub/unverified/lab:builders hub:handle-of-unverified hub:lab:builders
lab/ann lab:handle-of-ann
staff/ann refused
CASES
  expect_equal "a token that names no provider" "$(holder_of "$(id_token $DEX slipway corp/ann)")" refused
}

part_accepted_key() {
  local signed
  base64url() { basenc -w0 --base64url | tr -d =; }
  signed=$(printf '{"alg":"RS256"}' | base64url).$(kubectl create token default | cut -d. -f2)
  signed_by() { echo "$signed.$(printf %s "$signed" | openssl dgst -sha256 -sign "$1" | base64url)"; }
  is_taken "$(signed_by former.key)"
  expect_equal "a token that another key has signed" "$(holder_of "$(signed_by oidc.key)")" refused
}

part_configuration() {
  local old_hash
  dex_config >config.json
  expect_json config.json ".issuer == \"$DEX\"" '.staticPasswords | map(.email) == ["ann", "bob"]' \
    ".connectors[0].config.bindPW == $(jq -R . bind-password)" ".staticClients[1].secret == $(jq -R . client-secret)"
  expect_equal "the Ingress's key" "$(kubectl -n dex get secret dex-tls -o 'jsonpath={.data.tls\.key}' | base64 -d)" "$(<servers.key)"
  expect_no_changes

  step "a new file of passwords reaches Dex, restarts nothing, and is in no plan"
  old_hash=$(jq -r '.staticPasswords[0].hash' config.json)
  new_users ann
  slipway plan >shown
  slipway apply --yes
  expect_json applied.json '.impact == "live"'
  dex_config >config.json
  expect_json config.json '.staticPasswords | length == 1' ".staticPasswords[0].hash != \"$old_hash\""
  cat first-plan.json applied.json >>shown
  expect_no_text shown "$old_hash" "$(jq -r '.staticPasswords[0].hash' config.json)" "$(<client-secret)" \
    "$(cut -d' ' -f3 bind-password)" "$(sed -n 2p servers.key)"
}

route() { kubectl create ingress trial --dry-run=server --rule "$1/keys=web:80"; }
is_guarded() { ! route login.lab.test; }

part_projects() {
  local host
  echo 'projects: {enabled: true}' >>cluster.yaml
  slipway apply --yes
  wait_for 60 is_guarded
  for host in login.lab.test '*.lab.test'; do
    expect_exit 1 route "$host"
    expect_text output "where people log in"
  done
  expect_exit 1 route ""
  expect_text output "must name its hosts"
  route shop.lab.test
  route '*.apps.lab.test'

  step "nor can a project take the address of the login server"
  expect_exit 1 kubectl create --dry-run=server -f - \
    <<<"{apiVersion: v1, kind: Service, metadata: {name: a}, spec: {ports: [{port: 9446}], externalIPs: [$BRIDGE]}}"
  expect_text output "only from ranges that network.externalIps lists"
  sed -i '/^projects:/d' cluster.yaml
  slipway apply --yes
}

part_removals() {
  local kept gone
  kept=$(dex_token local/ann) gone=$(dex_token hub/ann)
  is_taken "$gone"
  kubectl auth can-i create configmaps --as staff:ann
  sed -i '/name: hub/d; /role: edit/d' cluster.yaml
  slipway apply --yes
  wait_for 60 is_taken "$kept"
  expect_equal "a token of the provider that was removed" "$(holder_of "$gone")" refused
  expect_exit 1 kubectl auth can-i create configmaps --as staff:ann
  expect_equal "what she may do" "$(<output)" no
  expect_converged

  step "with no providers, Dex is uninstalled"
  sed -i '/^addons:/,/^pools:/{/^pools:/!d}' cluster.yaml
  slipway apply --yes
  expect_equal "a token of Dex's" "$(holder_of "$kept")" refused
  expect_equal "what is left of it" "$(kubectl -n dex get secrets -o name)" ""
  expect_converged
}

vital_parts machines
start_issuers
vital_parts cluster
parts browser refresh device names accepted_key configuration projects removals
