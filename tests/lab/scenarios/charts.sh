# shellcheck shell=bash
# The whole life of a chart and of plain manifests, by edits of the file, with the real Helm.

source "$ROOT/tests/lab/lib/servers.sh"

REGISTRY=127.0.0.1:15000
REPOSITORY=127.0.0.1:15080
serve() { timeout 30m "${@:2}" >>"$1.log" 2>&1 & }
in_lab() { "$@"; }
export XDG_CACHE_HOME=$PWD/cache

helm() { HOME=$PWD/helm timeout 120 "$(artifact helm)" "$@"; }
in_shop() { kubectl --namespace shop "$@"; }
edit() { sed -i "$1" cluster.yaml; }
# add_addon TEXT: one more line under `addons`.
add_addon() { echo "  $1" >>cluster.yaml; }
release_status() { helm --kubeconfig admin.conf --namespace shop status web -o json | jq -er .info.status; }
release_is() { [[ $(release_status) == "$1" ]]; }
# page_is TEXT [RELEASE]
page_is() { [[ $(kubectl --namespace "${2:-shop}" exec "deployment/${2:-web}" -- wget -qO- http://127.0.0.1:8080/) == "$1" ]]; }
is_gone() { [[ -z $(in_shop get --ignore-not-found "$@") ]]; }

write_gadgets() {
  cat >gadgets.yaml <<YAML
apiVersion: slipway.test/v1
kind: Gadget
metadata: {name: $1}
spec: {colour: $2}
---
apiVersion: v1
kind: Secret
metadata: {name: gadgets}
stringData: {$1: secret-of-$2}
YAML
}

part_publish() {
  no_cluster
  make_ca ca
  make_leaf servers ca IP:127.0.0.1
  new_registry_password
  cp -r "$FIXTURES/charts/web" .
  helm package web --destination repository/stable
  sed -i 's/edition: first/edition: second/' web/crds/gadgets.yaml
  helm package web --version 1.1.0 --destination repository/stable
  helm repo index repository/stable
  printf '%s\r\n' "first: \"pass'word\" #1" >web-password
  write_gadgets one red
  cluster_file charts >cluster.yaml
}

part_install() {
  expect_exit 0 slipway plan
  expect_text output "install-addon web" "install the chart web 1.0.0" 'page: "first page"' "add Gadget.slipway.test one"
  expect_no_text output "pass'word" secret-of
  bring_up
  page_is "first page, chart 1.0.0"
  expect_equal "the password" "$(in_shop get secret/web -o 'jsonpath={.data.password}' | base64 -d)" "first: \"pass'word\" #1"
  expect_equal "the gadget" "$(in_shop get gadget/one -o 'jsonpath={.spec.colour}')" red
  kubectl --namespace kube-system get configmaps -l slipway.dev/addon -o yaml >notes
  expect_no_text notes "pass'word" secret-of
  expect_converged
}

part_change() {
  edit 's/first page/second page/; s/version: 1.0.0/version: 1.1.0/'
  echo second-password >web-password
  write_gadgets two blue
  expect_exit 0 slipway plan
  expect_text output '- page: "first page"' '+ page: "second page"' "+ web 1.1.0" "(hidden)" "delete Gadget.slipway.test one"
  expect_no_text output second-password secret-of
  slipway apply --yes --only web --max-impact live
  wait_for 30 page_is "second page, chart 1.1.0"
  in_shop get gadget/one
  slipway apply --yes
  is_gone gadget/one
  expect_equal "the Secret's keys" "$(in_shop get secret/gadgets -o json | jq -c '.data | keys')" '["two"]'
  expect_equal "the CRD" "$(kubectl get crd/gadgets.slipway.test -o 'jsonpath={.metadata.labels.edition}')" second
  expect_converged
}

part_drift() {
  in_shop scale deployment/web --replicas=0
  in_shop delete service/web
  in_shop patch gadget/two --type merge -p '{"spec": {"colour": "green"}}'
  expect_exit 2 slipway plan --detailed-exitcode
  expect_text output "Deployment web has been edited" "Service web has been deleted" "two has been edited"
  slipway apply --yes
  in_shop get service/web
  expect_equal "the gadget" "$(in_shop get gadget/two -o 'jsonpath={.spec.colour}')" blue
  expect_converged
  helm --kubeconfig admin.conf --namespace shop rollback web 1
  expect_exit 2 slipway plan --detailed-exitcode
  expect_text output "its release is at revision"
  slipway apply --yes
  wait_for 30 page_is "second page, chart 1.1.0"
  expect_converged
}

part_keeps() {
  in_shop create configmap theirs --from-literal=a=theirs
  add_addon "patch: {namespace: shop, manifests: '{apiVersion: v1, kind: ConfigMap, metadata: {name: theirs}, data: {b: ours}}'}"
  edit 's/volume: true/volume: false/'
  slipway apply --yes
  expect_equal "the claim" "$(in_shop get persistentvolumeclaim/web -o 'jsonpath={.status.phase}{.metadata.deletionTimestamp}')" Bound
  expect_equal "their object" "$(in_shop get configmap/theirs -o 'jsonpath={.data}')" '{"a":"theirs","b":"ours"}'
  edit '/^  patch:/d; s/volume: false/volume: true/'
  slipway apply --yes
  expect_equal "their object" "$(in_shop get configmap/theirs -o 'jsonpath={.data}')" '{"a":"theirs"}'
  expect_converged
}

part_failure() {
  cp cluster.yaml good.yaml
  edit 's/volume: true/&, image: slipway.test\/absent/; s/timeout: 5m/timeout: 30s/'
  expect_exit 1 slipway apply --yes
  expect_text output "rolled back"
  release_is deployed
  wait_for 30 page_is "second page, chart 1.1.0"
  mv good.yaml cluster.yaml
  slipway apply --yes
  expect_converged
}

part_killed() {
  local pid
  edit 's/second page/third page, delay: 20/'
  "$SLIPWAY" apply --yes &
  pid=$!
  wait_for 120 release_is pending-upgrade
  kill -KILL "$pid"
  wait_for 60 on control-1 '! pgrep -x helm'
  expect_exit 0 slipway plan
  expect_text output "its release is pending-upgrade"
  slipway status -o json >status.json
  expect_json status.json '.addons | .web.version == "1.1.0" and (.web.settled | not) and .gadgets.settled'
  slipway apply --yes
  release_is deployed
  wait_for 30 page_is "third page, chart 1.1.0"
  expect_converged
}

part_other_sources() {
  helm push --ca-file ca.crt --username puller --password "$(<registry-password)" repository/stable/web-1.0.0.tgz \
    "oci://$REGISTRY/charts"
  add_addon "pulled: {chart: web, repository: 'oci://$REGISTRY/charts', version: 1.0.0}"
  add_addon "folder: {chart: ./web}"
  slipway apply --yes
  page_is "the default page, chart 1.0.0" pulled
  expect_converged
  sed -i 's/the default page/an edited page/' web/values.yaml
  slipway apply --yes
  wait_for 30 page_is "an edited page, chart 1.0.0" folder
  expect_equal "the CRD" "$(kubectl get crd/gadgets.slipway.test -o 'jsonpath={.metadata.labels.edition}')" second
  expect_converged
}

part_bundle() {
  edit '/^  pulled:/d; /^  folder:/d; s/version: 1.1.0/version: 1.0.0/; s/, delay: 20//'
  slipway bundle --out site.tar
  rm -r cache/slipway/downloads repository/stable
  expect_exit 1 slipway plan
  expect_text output "cannot get the chart web 1.0.0"
  slipway apply --yes --bundle site.tar
  rm site.tar
  wait_for 30 page_is "third page, chart 1.0.0"
  expect_converged
}

part_remove() {
  edit "/^addons:/,\$d"
  expect_exit 0 slipway plan
  expect_text output "remove-addon web" "delete Deployment web" "keep PersistentVolumeClaim web"
  slipway apply --yes
  is_gone deployment/web service/web secret/web secret/gadgets gadget/two
  expect_equal "releases" "$(helm --kubeconfig admin.conf list --all-namespaces --short)" ""
  in_shop get persistentvolumeclaim/web persistentvolume/web crd/gadgets.slipway.test
  on control-1 'test ! -e /opt/slipway/bin/helm'
  expect_converged

  echo 'addons: {web: {enabled: false, purge: true}}' >>cluster.yaml
  expect_exit 1 slipway apply --yes
  in_shop get persistentvolumeclaim/web
  slipway apply --yes --allow delete
  wait_for 60 is_gone persistentvolumeclaim/web persistentvolume/web crd/gadgets.slipway.test
  expect_converged
}

vital_parts publish
need_packages python3
serve repository python3 -m http.server --bind "${REPOSITORY%:*}" --directory repository "${REPOSITORY#*:}"
wait_for 30 lab_curl --fail -o /dev/null "http://$REPOSITORY/"
start_registry
vital_parts install
parts change drift keeps failure killed other_sources bundle remove
