# shellcheck shell=bash
# The file and SSH access are all that an operator needs.

shared_cluster
kubectl create secret generic "kept-$$" --from-literal=value=precious
id=$(cluster_id control-1)
runs=$(service_runs)

fresh=$WORK/fresh
rm -rf "$fresh"
mkdir -p "$fresh/home" "$fresh/checkout"
# The label makes this apply write the record, which takes the cluster's keys.
sed 's/^    count: 2$/&\n    labels: {tier: general}/' cluster.yaml >"$fresh/checkout/cluster.yaml"
# The lab's own folder stands for the user's SSH access. The artifact source is one that does not exist.
elsewhere() {
  env -i -C "$fresh/checkout" PATH="$PATH" HOME="$fresh/home" SLIPWAY_LAB_DIR="$SLIPWAY_LAB_DIR" \
    SLIPWAY_ARTIFACTS="$fresh/none" "$SLIPWAY" "$@"
}
elsewhere apply --yes
expect_equal "what apply left on this computer" "$(find "$fresh" -type f)" "$fresh/checkout/cluster.yaml"
expect_equal "the cluster's ID" "$(cluster_id control-3)" "$id"
expect_equal "processes" "$(service_runs)" "$runs"
expect_equal "labelled nodes" "$(kubectl get nodes -l tier=general -o 'jsonpath={.items[*].metadata.name}')" "${WORKERS[*]}"

secret() { kubectl get secret "kept-$$" -o 'jsonpath={.data.value}' | base64 -d; }
expect_equal "the Secret, with the old credentials" "$(secret)" precious
elsewhere kubeconfig >admin.conf
expect_equal "the Secret, with new ones" "$(secret)" precious

step "the label goes with its line"
slipway apply --yes
expect_equal "labelled nodes" "$(kubectl get nodes -l tier -o name)" ""
