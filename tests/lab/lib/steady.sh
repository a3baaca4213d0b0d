# shellcheck shell=bash
# The steady client: one on a host, through its local proxy, and one in a pod, through the API's Service.
# Their ledger is kept here, outside the cluster.

# What etcd logs when its leader changes.
LEADER_CHANGE='(elected|changed|lost) leader|transfer leadership'
STEADY=$ROOT/build/steady-client
STEADY_HOST=workers-1
STEADY_NODE=workers-2
STEADY_SERVER=127.0.0.1:7445
STEADY_CA=/etc/slipway/kubelet/kubernetes-ca.crt
LEDGER=$BRIDGE:7999
STEADY_SECONDS=1500
STEADY_RATE=12   # Of each client.
STEADY_MIN_RATE= # For a scenario whose outages hold the clients up. Otherwise five sixths of that.
# Set by a scenario whose machines want more processors than they get: timeouts are then reported, and are no failure.
# Nor is the proxy cutting a connection to a server that has missed its checks.
STEADY_IS_STARVED=false

steady_has_written() { grep -q "\"host\"" ledger && grep -q "\"pod\"" ledger; }
steady_has_ended() {
  [[ $(kubectl -n "$STEADY_NAMESPACE" get pod steady -o 'jsonpath={.status.phase}') == Succeeded ]] &&
    ! on "$STEADY_HOST" 'systemctl is-active steady'
}

give_steady_client_a_token() {
  kubectl -n "$STEADY_NAMESPACE" create token steady --duration=3h |
    on "$STEADY_HOST" 'cd /opt/steady; cat >token.new; mv token.new token'
}

start_steady_client() {
  local host
  "$ROOT/scripts/build.sh" steady-client
  # Those of a run that failed would write to this ledger.
  on "$STEADY_HOST" '! systemctl -q is-active steady || systemctl kill -s KILL steady'
  kubectl delete pods -A --field-selector metadata.name=steady --grace-period=1
  STEADY_NAMESPACE=steady-$RANDOM
  : >ledger
  : >leader-changes
  : >cuts
  "$SLIPWAY" lab exec -- timeout $((STEADY_SECONDS + 300)) "$STEADY" ledger --listen "$LEDGER" --out ledger &
  LEDGER_PID=$!
  kubectl create namespace "$STEADY_NAMESPACE"
  kubectl -n "$STEADY_NAMESPACE" create serviceaccount steady
  kubectl -n "$STEADY_NAMESPACE" create role steady --verb=get,create --resource=configmaps
  kubectl -n "$STEADY_NAMESPACE" create rolebinding steady --role=steady --serviceaccount="$STEADY_NAMESPACE:steady"
  for host in "$STEADY_HOST" "$STEADY_NODE"; do
    on "$host" 'rm -rf /opt/steady; mkdir /opt/steady; cat >/opt/steady/client; chmod 755 /opt/steady/client' <"$STEADY"
  done
  give_steady_client_a_token
  on "$STEADY_HOST" "systemd-run --collect --unit steady /opt/steady/client run --name host --ledger $LEDGER \
    --server $STEADY_SERVER --ca $STEADY_CA --token-file /opt/steady/token \
    --namespace $STEADY_NAMESPACE --stop-file /opt/steady/stop --max-seconds $STEADY_SECONDS --rate $STEADY_RATE"
  kubectl -n "$STEADY_NAMESPACE" apply -f - <<YAML
apiVersion: v1
kind: Pod
metadata:
  name: steady
  # A drain leaves a DaemonSet's pods, and the garbage collector those of an owner whose API it does not know.
  ownerReferences: [{apiVersion: lab.test/v1, kind: DaemonSet, name: steady, uid: steady, controller: true}]
spec:
  nodeName: $STEADY_NODE
  serviceAccountName: steady
  restartPolicy: Never
  volumes: [{name: steady, hostPath: {path: /opt/steady}}]
  containers:
    - name: steady
      image: $IMAGE
      imagePullPolicy: Never
      volumeMounts: [{name: steady, mountPath: /steady}]
      command: [/steady/client, run, --name, pod, --ledger, "$LEDGER", --stop-file, /steady/stop, --max-seconds, "$STEADY_SECONDS",
        --rate, "$STEADY_RATE"]
YAML
  wait_for 120 steady_has_written
}

# note_leader_changes HOST...: lets the judge count apart the retryable errors after those that these members have seen.
note_leader_changes() {
  local host
  for host; do
    on "$host" "journalctl -u etcd -o short-unix --no-pager | grep -E '$LEADER_CHANGE' || true" |
      awk '{ printf "%.0f\n", $1 * 1000 }' >>leader-changes
  done
}

# steady_was_quiet SINCE: both clients were served, and without a failure, in the last 10 s. A request that a cut at
# that Unix time left hanging has had its 30 s.
steady_was_quiet() {
  ((EPOCHSECONDS > $1 + 35)) && tail -n 1000 ledger | head -n -1 | jq -se '
    map(select(.arrived > (now - 10) * 1000)) | all((.error // "") == "") and (map(.client) | unique | length) == 2'
}

# unplanned COMMAND...: a fault, such as a power cut. Requests may fail from then until the clients are served again.
unplanned() {
  local from=$EPOCHSECONDS
  "$@"
  wait_for 240 steady_was_quiet "$from"
  echo "[${from}000, ${EPOCHSECONDS}000]" >>cuts
}

# excuse CONDITION: the ledger on standard input, with each such failure made a read that the judge expects nothing of.
excuse() {
  jq -c --slurpfile cuts cuts "if .error != \"\" and ($1) then .error = \"\" | .kind = \"read\" else . end"
}

failures_in() { jq -n '[inputs | select((.error // "") != "")] | length' "$1"; }

# Leaves the whole ledger, and in ./stored what the cluster has of it.
stop_steady_client() {
  on "$STEADY_HOST" 'touch /opt/steady/stop'
  on "$STEADY_NODE" 'touch /opt/steady/stop'
  wait_for 120 steady_has_ended
  kill "$LEDGER_PID"
  wait "$LEDGER_PID" || true
  kubectl -n "$STEADY_NAMESPACE" get configmaps -o name >stored
}

# Fails on any lost write, and on any failed request outside the unplanned faults.
judge_steady_client() {
  local line
  stop_steady_client
  # shellcheck disable=SC2016 # jq expands these.
  excuse '.arrived as $time | any($cuts[]; .[0] <= $time and $time <= .[1])' <ledger >planned
  [[ ! -s cuts ]] || figure "$(($(failures_in ledger) - $(failures_in planned))) requests failed during unplanned faults"
  excuse "$STEADY_IS_STARVED and (.error | test(\"timed out|deadline exceeded|[Tt]imeout|7445: Connection reset\"))" <planned >judged
  ! $STEADY_IS_STARVED || figure "$(($(failures_in planned) - $(failures_in judged))) more requests timed out"
  expect_exit 0 "$STEADY" judge --ledger judged --stored stored --leader-changes leader-changes --clients host,pod \
    --min-rate "${STEADY_MIN_RATE:-$((STEADY_RATE * 5 / 6))}"
  while read -r line; do figure "$line"; done <output
}
