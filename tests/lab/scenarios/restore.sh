# shellcheck shell=bash
# All three control-plane hosts are wiped. A scheduled backup in S3, its key and the file bring every object back, the
# workers' pods never stop, and a watcher from before the loss sees the restored state.

source "$ROOT/tests/lab/lib/backups.sh"

start_s3() {
  rm -rf s3 && mkdir s3
  make_ca ca
  make_leaf servers ca "IP:$BRIDGE"
  write_s3_logins
  SLIPWAY_TEST_S3_CA=$(<ca.crt)
  export SLIPWAY_TEST_S3_USER=tester SLIPWAY_TEST_S3_CA
  serve weed "$(seaweedfs)" server -dir=s3 "-ip=$BRIDGE" -master.volumeSizeLimitMB=128 -s3 -s3.config=logins.json \
    -s3.key.file=servers.key -s3.cert.file=servers.crt
  wait_for 120 lab_curl --fail --cacert ca.crt -X PUT --aws-sigv4 aws:amz:us-east-1:s3 --user "tester:$SLIPWAY_TEST_S3_KEY" \
    -H "x-amz-content-sha256: UNSIGNED-PAYLOAD" "https://$BRIDGE:8333/backups"
}

# Only the lab's network reaches the bucket.
near_bucket() { in_lab "$SLIPWAY" "$@"; }
backup_is_in_bucket() { near_bucket backup list -o json | tee backups.json | jq -e '.backups | any(.inBucket)'; }

# Of every kind but those that come and go by themselves.
all_objects() {
  local kinds
  kinds=$(kubectl api-resources --verbs=list -o name | grep -vE '^(events|leases|componentstatuses)' | paste -sd,)
  kubectl get "$kinds" -A -o json | jq -r '.items[] | "\(.kind) \(.metadata.namespace) \(.metadata.name) \(.metadata.uid)"' | sort
}
all_secrets() { kubectl get secrets -A -o json | jq -S '[.items[] | {(.metadata.name): .data}]'; }
pod_processes() { for host in "${WORKERS[@]}"; do on "$host" 'pgrep -x httpd'; done; }
revision() { slipway etcd status -o json | jq -e '[.members[].revision] | max'; }

shared_cluster
expect_traffic "${WORKERS[@]}"
start_s3
for host in "${CONTROL[@]}"; do on "$host" 'rm -rf /srv/backups'; done
kubectl delete namespace precious --ignore-not-found
kubectl create namespace precious
for n in {1..20}; do
  jq -n --arg value "$(new_secret)" "{apiVersion: \"v1\", kind: \"Secret\", metadata: {name: \"s$n\"}, stringData: {\$value}}"
done | kubectl -n precious create -f -
kubectl -n precious create configmap dial --from-literal=value=before
objects=$(all_objects) secrets=$(all_secrets)

step "the hosts make the first backup by themselves"
cluster_file upkeep | sed "s/age1[a-z0-9]*/$(backup_recipient)/" >cluster.yaml
slipway apply --yes
expect_json applied.json '.impact == "live"'
wait_for 180 backup_is_in_bucket
name=$(jq -r 'first(.backups[] | select(.inBucket)).name' backups.json)
holder=$(jq -r 'first(.backups[] | select(.inBucket)).hosts[0]' backups.json)
status_has_backup() { slipway status -o json | jq -e '.backup.offHostsAt and .backup.ageSeconds < 600'; }
wait_for 60 status_has_backup
near_bucket backup verify "$name" -o json >verified.json
expect_json verified.json '.objects.secrets >= 20' '.objects.minions == 5' '.decrypted | length > 0'
on "$holder" "cat /srv/backups/$name" >copy.age
expect_equal "what the stock age and tar find" "$(age -d -i lab-backup.key copy.age | tar -t | sort | xargs)" \
  "cluster.yaml etcd.db keys.json manifest.json manifest.sig record.json slipway-backup-format"

on "$holder" 'curl -sS --max-time 20 http://127.0.0.1:7449/metrics http://127.0.0.1:2381/metrics' >metrics
mapfile -t alerted < <(grep -oE '\b(slipway|etcd)_[a-z_]+' "$ROOT/examples/prometheus/alerts.yaml")
expect_text metrics "${alerted[@]}"

step "a bug report has no secret"
slipway logs --bundle report.tar.gz
tar -xzOf report.tar.gz >report
expect_text report " etcd[" " kube-apiserver[" " kubelet["
{ cluster_secrets control-1 && spellings s3 <<<"$SLIPWAY_TEST_S3_KEY"; } >secrets
expect_no_secret_in report secrets

step "a bad backup or key stops nothing"
runs=$(service_runs)
head -c -100 copy.age >short.age
rm -f other.key && age-keygen -o other.key
expect_exit 1 slipway restore ./short.age --yes
expect_text output "cut short"
expect_exit 1 slipway restore ./copy.age --key other.key --yes
expect_text output "key"
expect_equal "the processes" "$(service_runs)" "$runs"

step "the control plane is lost"
kubectl -n precious patch configmap dial -p '{"data": {"value": "after"}}'
"$KUBECTL" --kubeconfig admin.conf --cache-dir "$WORK/kubectl" -n precious wait configmap/dial --timeout=20m \
  '--for=jsonpath={.data.value}=before' >watcher.log 2>&1 &
watcher=$!
pods=$(pod_processes) last_revision=$(revision)
sleep 5
slipway lab wipe "${CONTROL[@]}"
kill -0 "$watcher" || fail "the watcher has ended too soon: $(cat watcher.log)"

fresh=$WORK/fresh
rm -rf "$fresh" && mkdir -p "$fresh/home"
cp cluster.yaml lab-backup.key "$fresh"
started=$SECONDS
in_lab env -C "$fresh" -u XDG_CACHE_HOME HOME="$fresh/home" "$SLIPWAY" restore --yes
figure "the restore took $((SECONDS - started)) s"

wait "$watcher" || fail "the watcher never saw the restored state: $(tail watcher.log)"
expect_equal "objects that have not come back" "$(comm -23 <(echo "$objects") <(all_objects))" ""
expect_equal "the Secrets" "$(all_secrets)" "$secrets"
figure "$(wc -l <<<"$objects") objects came back with their UIDs"
expect_equal "the pods' processes" "$(pod_processes)" "$pods"
(($(revision) > last_revision + 1000000)) || fail "the revision was not bumped"
wait_for 60 hashes_agree 3
wait_for 120 fetches left right
deploy late workers-1
wait_for 240 rolled_out late
wait_for 120 fetches left late
expect_converged

step "the new epoch is backed up, and retention keeps two"
for _ in 1 2; do slipway backup; done
near_bucket backup list -o json >backups.json
expect_json backups.json "[.backups[] | select(.inBucket).name] | length == 2 and all(. != \"$name\")"

kubectl delete deployment/late service/late namespace/precious
cp "$ROOT/examples/local.yaml" cluster.yaml
slipway apply --yes
