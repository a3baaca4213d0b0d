# shellcheck shell=bash
# Requests reach a pod through the real Traefik, which one entry of the file installs, changes and removes.
# SLIPWAY_TRAEFIK_CHART may name a folder with Traefik's own chart, to take the place of ours.

source "$ROOT/tests/lab/lib/images.sh"

TRAEFIK_VERSION=3.7.1
NODES=(192.168.77.11 192.168.77.21)

traefik_recipe() { micromamba create -q -y --no-deps --always-copy -p "$1/conda" -c conda-forge "traefik==$2"; }

# write_file [OPTION]: with Traefik, unless there is no argument.
write_file() {
  cat >cluster.yaml <<YAML
apiVersion: slipway/v1
name: lab
machines: {provider: local}
pools:
  all: {roles: [control-plane, etcd, worker], hosts: [{name: all-1, address: ${NODES[0]}}]}
  workers: {roles: [worker], hosts: [{name: workers-1, address: ${NODES[1]}}]}
YAML
  (($# == 0)) || cat >>cluster.yaml <<YAML
addons:
  traefik:
    chart: ${SLIPWAY_TRAEFIK_CHART:-$FIXTURES/catalogue/traefik}
    values: {image: {registry: slipway.test, repository: traefik, tag: lab}, versionOverride: v$TRAEFIK_VERSION}
    timeout: 3m
    $1
YAML
}

# A page that names the client as Traefik saw it.
deploy_shop() {
  make_ca ca
  make_leaf shop ca DNS:shop.test
  kubectl create secret tls shop --cert shop.crt --key shop.key --dry-run=client -o yaml | kubectl apply -f -
  deploy shop workers-1
  wait_for 240 rolled_out shop
  # shellcheck disable=SC2016 # The pod's shell expands it.
  printf '%s\n' '#!/bin/sh' 'printf "\nclient %s\n" "$HTTP_X_REAL_IP"' |
    kubectl exec -i deployment/shop -- sh -c 'mkdir -p /cgi-bin && cat >/cgi-bin/client && chmod +x /cgi-bin/client'
  kubectl create ingress shop --rule='shop.test/*=shop:80,tls=shop' --dry-run=client -o yaml | kubectl apply -f -
}

# answers NODE URL TEXT
answers() {
  local page
  page=$(lab_curl --max-time 10 --cacert ca.crt --connect-to "::$1:" "$2")
  echo "$page"
  [[ $page == "$3" ]]
}

# proxied NODE: as a load balancer would ask, for the client 203.0.113.7.
proxied() {
  # shellcheck disable=SC2016 # The inner shell expands these.
  in_lab timeout 20 bash -c 'exec 3<>"/dev/tcp/$1/80"; printf "%s\r\n" "PROXY TCP4 203.0.113.7 $1 4000 80" \
    "GET /cgi-bin/client HTTP/1.0" "Host: shop.test" "" >&3; cat <&3' proxied "$1"
}

# sees_client NODE ADDRESS
sees_client() { proxied "$1" | tee proxied.txt && grep -qx "client $2" proxied.txt; }

is_closed() { ! lab_curl --max-time 5 "http://$1/"; }

part_cluster() {
  no_cluster
  write_file
  bring_up
  load_program "$(cached traefik "" traefik_recipe "$TRAEFIK_VERSION")/conda/bin/traefik" all-1 workers-1
}

part_install() {
  local node started=$SECONDS
  write_file "proxyProtocolFrom: [198.51.100.0/24]"
  slipway apply --yes
  figure "Traefik was installed on two nodes in $((SECONDS - started)) s"
  deploy_shop
  for node in "${NODES[@]}"; do
    wait_for 120 answers "$node" http://shop.test/ "page of shop"
    wait_for 60 answers "$node" https://shop.test/ "page of shop"
    answers "$node" http://shop.test/cgi-bin/client "client $BRIDGE"
    answers "$node" http://other.test/ "404 page not found"
  done
  expect_no_changes
}

part_proxy() {
  local node
  step "a sender that is not listed cannot name another client"
  sees_client "${NODES[0]}" "$BRIDGE"
  write_file "proxyProtocolFrom: [$BRIDGE/32]"
  slipway apply --yes
  for node in "${NODES[@]}"; do wait_for 120 sees_client "$node" 203.0.113.7; done
  expect_converged
}

part_remove() {
  local node
  write_file
  slipway apply --yes
  for node in "${NODES[@]}"; do wait_for 120 is_closed "$node"; done
  expect_equal "what is left of Traefik" "$(kubectl get ingressclass,daemonset -A -o name)" ""
  expect_converged
  slipway destroy --yes
}

vital_parts cluster install
parts proxy remove
