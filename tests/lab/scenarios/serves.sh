# shellcheck shell=bash
# The cluster does a cluster's job.

shared_cluster
nodes_ready 5

step "a pod on one worker fetches a page from a pod on the other, by its Service's name"
expect_traffic "${WORKERS[@]}"
expect_equal "the pods' nodes" \
  "$(kubectl get pods -l 'app in (left,right)' -o 'jsonpath={.items[*].spec.nodeName}')" "${WORKERS[*]}"
fetches left left

step "exec and logs"
expect_equal "kubectl exec" "$(echo hello | kubectl exec -i deployment/left -- tr '[:lower:]' '[:upper:]')" HELLO
expect_equal "kubectl logs" "$(kubectl logs deployment/right)" "right is serving"

step "the API server reaches pods, as it must for webhooks"
expect_equal "the proxied page" "$(kubectl get --raw /api/v1/namespaces/default/services/right:80/proxy/)" "page of right"

step "a Secret's value is absent from etcd's raw bytes, where a ConfigMap's is present"
secret=secret-$RANDOM$RANDOM plain=plain-$RANDOM$RANDOM
kubectl create secret generic "s-$$" --from-literal="value=$secret"
kubectl create configmap "c-$$" --from-literal="value=$plain"
expect_equal "the Secret through the API" "$(kubectl get secret "s-$$" -o 'jsonpath={.data.value}' | base64 -d)" "$secret"
etcdctl_on control-2 "get /registry/secrets/default/s-$$" >stored
expect_text stored k8s:enc:secretbox:v1:
on control-2 "cd /var/lib/etcd/member; cat snap/db wal/*.wal | tr -d '\\000'" >raw
expect_text raw "$plain" "/registry/secrets/default/s-$$"
expect_no_text raw "$secret" "$(printf %s "$secret" | base64)"

step "logs and status"
slipway logs control-1 etcd -n 5 >output
expect_equal "lines of etcd's log" "$(grep -c etcd output)" 5
kubectl apply -f - <<<'{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: none}, spec: {podSelector: {}}}'
expect_exit 0 slipway status
expect_text output "enforces no NetworkPolicy"
kubectl delete networkpolicy none
