# shellcheck shell=bash
# The cluster works with any one control-plane host off, and comes back by itself after all have been.

shared_cluster
expect_traffic "${WORKERS[@]}"
kubectl create secret generic "kept-$$" --from-literal=value=precious

rolls_out() {
  kubectl --request-timeout=10s set env deployment/left "ROUND=$1" &&
    rolled_out left && [[ $(kubectl exec deployment/left -- env) == *"ROUND=$1"* ]]
}

leader=$(etcd_leader)
for host in "$leader" $(printf '%s\n' "${CONTROL[@]}" | grep -vx "$leader"); do
  step "$host is off"
  slipway lab power-off "$host"
  started=$SECONDS
  wait_for 240 rolls_out "$host-$$"
  figure "with $host off (the leader was $leader), a Deployment had rolled out after $((SECONDS - started)) s"
  slipway lab power-on "$host"
  wait_for 240 slipway status
done

step "all five lose power, before what a new pod has written is on the disk"
wait_for 240 rolls_out "new-$$"
boot_ids() { kubectl --request-timeout=10s get nodes -o 'jsonpath={range .items[*]}{.status.nodeInfo.bootID}{"\n"}{end}' | sort; }
before=$(boot_ids)
# A Node still says Ready from before the cut, so each must also have reported its new boot.
all_reported() { [[ $(comm -13 <(echo "$before") <(boot_ids) | wc -l) == 5 ]] && nodes_ready 5; }
slipway lab power-off "${HOSTS[@]}"
started=$SECONDS
slipway lab power-on "${HOSTS[@]}"
wait_for 400 all_reported
wait_for 300 fetches left right
figure "after all five lost power, a pod answered through its Service after $((SECONDS - started)) s"
wait_for 240 rolls_out "all-$$"
expect_equal "the Secret" "$(kubectl get secret "kept-$$" -o 'jsonpath={.data.value}' | base64 -d)" precious
wait_for 120 slipway status
expect_converged
