# shellcheck shell=bash
# `rotate all` under the steady client, killed once in each stage and run again. Every Secret still reads, and what the
# old keys had signed is refused. No key is in anything that was shown or logged.

# shellcheck disable=SC2034 # For steady.sh.
STEADY_SECONDS=3600
SECRETS=60 # More than one page of the scan.
ROTATE="rotate all --yes --drop-old"

secret_values() { kubectl -n kept get secrets --field-selector type=Opaque -o json | jq -c '[.items[].data.marker]'; }
key_names() { etcdctl_on control-1 'get --prefix /registry/secrets/' | grep -ao 'k8s:enc:secretbox:v1:[a-z0-9-]*' | sort -u; }
# as_token FILE
as_token() { kubectl --user=none --token="$(<"$1")" auth whoami; }
token_is_refused() { [[ $(as_token "$1" 2>&1) == *Unauthorized* ]]; }

shared_cluster
kubectl delete namespace kept --ignore-not-found
kubectl create namespace kept
kubectl -n kept create serviceaccount robot
marker=$(openssl rand -hex 24)
jq -n --arg marker "$marker" --argjson count "$SECRETS" '{apiVersion: "v1", kind: "List", items: ([range($count)
  | {apiVersion: "v1", kind: "Secret", metadata: {name: "s\(.)"}, stringData: {marker: "\($marker)-\(.)"}, immutable: (. == 0)}]
  + [{apiVersion: "v1", kind: "Secret", type: "kubernetes.io/service-account-token",
      metadata: {name: "robot", annotations: {"kubernetes.io/service-account.name": "robot"}}}])}' |
  kubectl -n kept create -f - >/dev/null
values=$(secret_values)
old_key=$(key_names)
cp admin.conf old-admin.conf
kubectl config set-credentials none
kubectl -n kept create token robot --duration=24h >old-token
as_token old-token
{ cluster_secrets control-1 && spellings marker <<<"$marker"; } >secrets
start_steady_client

step "the plan names what would need a restart, and stops short of the drop"
expect_exit 0 "$SLIPWAY" rotate all --plan
expect_text output "DaemonSet $STEADY_NAMESPACE/steady needs a restart" "Secret kept/robot holds a token" "Stage \`refresh\`"
expect_no_text output "Stage \`drop\`" "coredns needs"
cp output shown

started=$SECONDS
watch_processes() { on control-1 'cat /proc/[0-9]*/cmdline 2>/dev/null; true' >>shown; }
for stage in "trust etcd" "switch kube-apiserver" "refresh kubelet" "drop kube-apiserver"; do
  step "killed in the stage ${stage% *}"
  kill_at "$ROTATE" "rotate ${stage% *}: done" "restart ${stage#* }: started"
  cat killed.log >>shown
  watch_processes
  if [[ $stage == refresh* ]]; then
    # Until the drop, a kubeconfig that knows only the old CA still works.
    give_steady_client_a_token
    as_token old-token
  fi
done
slipway rotate all --yes --drop-old 2>>shown || fail "the rotation failed:"$'\n'"$(tail -n 40 shown)"
figure "the rotation took $((SECONDS - started)) s, with four kills"
expect_json applied.json '.ok' '.stillToChange | length > 0' 'all(.steps[]; .stage | IN(null, "finish"))'

slipway kubeconfig >admin.conf
kubectl config set-credentials none
note_leader_changes "${CONTROL[@]}"
judge_steady_client

step "every Secret reads, and is under one new key"
expect_equal "the Secrets" "$(secret_values)" "$values"
[[ $(key_names | wc -l) == 1 && $(key_names) != "$old_key" ]] || fail "the keys in etcd are: $(key_names)"

step "the old credentials are refused, and have not expired"
"$KUBECTL" --kubeconfig old-admin.conf config view --raw -o 'jsonpath={.users[0].user.client-certificate-data}' |
  base64 -d | openssl x509 -noout -checkend 3600
expect_exit 1 "$KUBECTL" --kubeconfig old-admin.conf --insecure-skip-tls-verify --request-timeout=30s auth whoami
expect_text output Unauthorized
token_is_refused old-token
kubectl -n kept get secret robot -o 'jsonpath={.data.token}' | base64 -d >new-token
as_token new-token

step "no key, old or new, was shown or logged"
cluster_secrets control-1 >>secrets
for host in "${HOSTS[@]}"; do on "$host" 'journalctl -o cat'; done >>shown
cat applied.json >>shown
expect_no_secret_in shown secrets
rm secrets
expect_traffic "${WORKERS[@]}"
expect_converged
