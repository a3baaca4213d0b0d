# shellcheck shell=bash
# Pods to judge a cluster by.

IMAGE=slipway.test/busybox:latest

# deploy NAME NODE: a Deployment and a Service that serve "page of NAME". An empty NODE means any.
deploy() {
  kubectl apply -f - <<YAML
apiVersion: apps/v1
kind: Deployment
metadata: {name: $1}
spec:
  selector: {matchLabels: {app: $1}}
  template:
    metadata: {labels: {app: $1}}
    spec:
      nodeSelector: {${2:+kubernetes.io/hostname: $2}}
      terminationGracePeriodSeconds: 1
      containers:
        - name: web
          image: $IMAGE
          imagePullPolicy: Never
          command: [sh, -c, 'echo page of $1 >/index.html; echo $1 is serving; exec httpd -f -p 8080 -h /']
---
apiVersion: v1
kind: Service
metadata: {name: $1}
spec:
  selector: {app: $1}
  ipFamilyPolicy: PreferDualStack
  ports: [{port: 80, targetPort: 8080}]
YAML
}

rolled_out() { kubectl rollout status "deployment/$1" --timeout=20s; }

# fetches FROM TO [URL]: the pod FROM gets the page of TO, by default through its Service's DNS name.
fetches() {
  local page
  page=$(kubectl exec "deployment/$1" -- timeout 10 wget -qO- "${3:-http://$2.default.svc.cluster.local/}")
  [[ $page == "page of $2" ]]
}

# expect_traffic NODE NODE: pods on the two fetch each other's pages.
expect_traffic() {
  deploy left "$1"
  deploy right "$2"
  wait_for 240 rolled_out left
  wait_for 240 rolled_out right
  wait_for 180 fetches left right
  wait_for 60 fetches right left
}

# Two replicas, of which a budget keeps one. From then on, ./available gets every count that the API reports.
deploy_guarded_pair() {
  deploy pair ""
  kubectl scale deployment/pair --replicas=2
  kubectl create poddisruptionbudget pair --selector=app=pair --min-available=1 --dry-run=client -o yaml | kubectl apply -f -
  wait_for 240 rolled_out pair
  : >available
  while sleep 0.2; do
    kubectl get deployment/pair --watch --request-timeout=60s -o 'jsonpath=0{.status.availableReplicas}{"\n"}' 2>/dev/null || true
  done >>available &
  PAIR_WATCHER=$!
}

judge_guarded_pair() {
  wait_for 240 rolled_out pair
  kill "$PAIR_WATCHER"
  # Exactly one, so it was seen while a replica was moved.
  expect_equal "the fewest replicas that were available" "$(sort -n available | sed -n 1p)" 01
  figure "the Deployment was down to its budget of 1 replica $(uniq available | grep -c '^01$') times, and never below"
  kubectl delete deployment/pair service/pair poddisruptionbudget/pair
}
