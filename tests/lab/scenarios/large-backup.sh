# shellcheck shell=bash
# Making, fetching and verifying the backup of a 2 GB database each take less than 100 MB of memory.

source "$ROOT/tests/lab/lib/backups.sh"

# Prints the highest resident size that it sees of any process of Slipway or etcdctl, in kB, until FILE appears.
# shellcheck disable=SC2016 # The shell that runs it expands these.
SAMPLER='while [ ! -e "$0" ]; do
    for pid in $(pgrep -x "slipway|etcdctl"; pgrep -f "node sessio[n]"); do grep -s VmHWM /proc/$pid/status; done; sleep 0.5
  done | sort -nk2 | tail -n 1 | tr -dc 0-9'

# expect_little WHAT FILE
expect_little() {
  (($(<"$2") > 1000 && $(<"$2") < 100000)) || fail "$1 took $(<"$2") kB"
  figure "$1 took at most $(($(<"$2") / 1000)) MB"
}

no_cluster
cat >cluster.yaml <<YAML
apiVersion: slipway/v1
name: lab
machines: {provider: local, local: {memory: 6Gi}}
pools: {all: {roles: [control-plane, etcd, worker], count: 1}}
etcd: {quotaBackendBytes: 4Gi, maxRequestBytes: 2Mi}
backup: {recipients: [$(backup_recipient)], interval: 0s}
YAML
bring_up
kubectl create secret generic precious --from-literal=value=precious
# shellcheck disable=SC2016 # The host's shell expands it.
timeout 1200 "$SLIPWAY" ssh all-1 -- 'set -ae; . /etc/slipway/etcd/etcdctl.env; head -c 2000000 /dev/urandom >/tmp/junk
  for n in $(seq 1000); do /opt/slipway/bin/etcdctl --command-timeout 60s put /junk/$n </tmp/junk >/dev/null; done'

timeout 1500 "$SLIPWAY" ssh all-1 -- sh -c "$SAMPLER" /tmp/done >on-host &
sampler=$!
started=$SECONDS
slipway backup
figure "the backup took $((SECONDS - started)) s"
on all-1 'touch /tmp/done'
wait "$sampler"
expect_little "making it" on-host

sh -c "$SAMPLER" verified >here &
sampler=$!
slipway backup list -o json >backups.json
expect_json backups.json '.backups[0].size > 2e9'
slipway backup verify -o json >verified.json
touch verified
wait "$sampler"
expect_json verified.json '.decrypted == "default/precious"'
expect_little "fetching and verifying it" here
destroy_labs
