# shellcheck shell=bash
# The steady client: one on a host, through its local proxy, and one in a pod, through the API's Service.
# Their ledger is kept here, outside the cluster.

STEADY=$ROOT/build/steady-client
STEADY_HOST=workers-1
STEADY_NODE=workers-2
LEDGER=192.168.77.1:7999

steady_has_written() { grep -q "\"host\"" ledger && grep -q "\"pod\"" ledger; }
steady_has_ended() {
  [[ $(kubectl -n "$STEADY_NAMESPACE" get pod steady -o 'jsonpath={.status.phase}') == Succeeded ]] &&
    ! on "$STEADY_HOST" 'systemctl is-active steady'
}

start_steady_client() {
  local host
  "$ROOT/scripts/build.sh" steady-client
  STEADY_NAMESPACE=steady-$RANDOM
  : >ledger
  "$SLIPWAY" lab exec -- timeout 1800 "$STEADY" ledger --listen "$LEDGER" --out ledger &
  LEDGER_PID=$!
  kubectl create namespace "$STEADY_NAMESPACE"
  kubectl -n "$STEADY_NAMESPACE" create serviceaccount steady
  kubectl -n "$STEADY_NAMESPACE" create role steady --verb=get,create --resource=configmaps
  kubectl -n "$STEADY_NAMESPACE" create rolebinding steady --role=steady --serviceaccount="$STEADY_NAMESPACE:steady"
  for host in "$STEADY_HOST" "$STEADY_NODE"; do
    on "$host" 'rm -rf /opt/steady; mkdir /opt/steady; cat >/opt/steady/client; chmod 755 /opt/steady/client' <"$STEADY"
  done
  kubectl -n "$STEADY_NAMESPACE" create token steady | on "$STEADY_HOST" 'cat >/opt/steady/token'
  on "$STEADY_HOST" "systemd-run --collect --unit steady /opt/steady/client run --name host --ledger $LEDGER \
    --server 127.0.0.1:7445 --ca /etc/slipway/kubelet/kubernetes-ca.crt --token-file /opt/steady/token \
    --namespace $STEADY_NAMESPACE --stop-file /opt/steady/stop --max-seconds 1500"
  kubectl -n "$STEADY_NAMESPACE" apply -f - <<YAML
apiVersion: v1
kind: Pod
metadata: {name: steady}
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
      command: [/steady/client, run, --name, pod, --ledger, "$LEDGER", --stop-file, /steady/stop, --max-seconds, "1500"]
YAML
  wait_for 120 steady_has_written
}

# Fails on any failed request or lost write.
judge_steady_client() {
  local line
  on "$STEADY_HOST" 'touch /opt/steady/stop'
  on "$STEADY_NODE" 'touch /opt/steady/stop'
  wait_for 120 steady_has_ended
  kill "$LEDGER_PID"
  wait "$LEDGER_PID" || true
  kubectl -n "$STEADY_NAMESPACE" get configmaps -o name >stored
  expect_exit 0 "$STEADY" judge --ledger ledger --stored stored --clients host,pod --min-rate 10
  while read -r line; do figure "$line"; done <output
}
