# shellcheck shell=bash
# Machines with a read-only /usr, set up by the real Ignition, form a cluster while Slipway has no login anywhere. A worker
# takes its name from a stand-in for GCE's metadata service, and a successor joins from the same config after a rotation.

source "$ROOT/tests/lab/lib/boot.sh"

node_names() { kubectl get nodes -o name | xargs; }
has_nodes() { [[ $(node_names) == "node/control-1 node/$1" ]] && nodes_ready 2; }

part_form() {
  local started=$SECONDS
  cluster_file boot >cluster.yaml
  slipway render --format ignition --out out
  in_any_order boot_with_ignition ign ca-1:5 etcd-1:6 control-1:11
  wait_for 900 has_logged ca-1 "the cluster is founded"
  figure "three machines booted and formed a cluster in $((SECONDS - started)) s"
  let_operator_in ca-1 control-1
  wait_for 60 nodes_ready 1
  expect_equal "Flatcar's settings" "$(on etcd-1 'cat /etc/flatcar/update.conf' | xargs)" "SERVER=disabled REBOOT_STRATEGY=reboot"
}

part_worker() {
  boot_with_ignition instance-21 21 out/boot/pools/workers.ign
  wait_for 400 has_nodes instance-21
  wait_for 120 slipway plan --detailed-exitcode
  kubectl get node instance-21 -o json >node.json
  expect_json node.json '.spec.providerID == "gce://lab/lab-a/instance-21"' \
    '.metadata.labels["topology.kubernetes.io/zone"] == "lab-a"'

  step "its pods reach each other, but not the metadata service"
  expect_traffic instance-21 instance-21
  on instance-21 "curl -fsS -m 10 http://$BRIDGE:8000/artifacts/index.json" >/dev/null
  expect_exit 1 kubectl exec deployment/left -- wget -T 5 -qO- "http://$BRIDGE:8000/artifacts/index.json"
  expect_text output "timed out"

  step "its kubelet asks the credential provider"
  kubectl run private --image private.test/app
  wait_for 120 on instance-21 'grep -x "for-workers worker" /run/asked'
  kubectl delete pod/private deployment/left deployment/right --wait=false
  expect_converged
}

part_successor() {
  "$SLIPWAY" rotate ca kubernetes --drop-old --yes
  slipway kubeconfig >admin.conf
  boot_with_ignition instance-22 22 out/boot/pools/workers.ign
  wait_for 120 has_logged instance-22 "has its maxCount of 1"
  slipway lab remove instance-21
  wait_for 600 has_nodes instance-22
  wait_for 180 slipway plan --detailed-exitcode
}

[[ -n ${SLIPWAY_PARTS:-} ]] || no_cluster
open_boot_lab
vital_parts form worker
parts successor
