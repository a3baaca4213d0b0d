# shellcheck shell=bash
# etcd runs out of space twice. Once a command recovers it with the API down, and once a higher quota does. Then the
# members defragment by themselves.

write_file() { { cat "$ROOT/examples/local.yaml" && echo "etcd: {$1}"; } >cluster.yaml; }

# fill KEY: writes a megabyte at a time until etcd refuses. The host's shell expands $n in the key.
fill() {
  timeout 600 "$SLIPWAY" ssh control-1 -- "set -a; . /etc/slipway/etcd/etcdctl.env; head -c 1000000 /dev/urandom >/tmp/junk
    for n in \$(seq 300); do /opt/slipway/bin/etcdctl put $1 </tmp/junk 2>&1 | grep 'space exceeded' && exit; done; exit 1"
  expect_exit 1 kubectl create configmap "refused-$RANDOM"
  expect_text output "database space exceeded"
  expect_exit 1 slipway status
  expect_text output "etcd is full" "slipway etcd recover-space"
}

expect_writable() {
  wait_for 60 kubectl create configmap "written-$RANDOM"
  expect_equal "the alarms" "$(etcdctl_on control-1 'alarm list')" ""
  wait_for 240 slipway status
  expect_converged
}

all_below() { slipway etcd status -o json | jq -e --argjson most "$1" '.members | length == 3 and all(.size < $most)'; }

shared_cluster
write_file "quotaBackendBytes: 64Mi"
slipway apply --yes

step "history fills it, and a command frees that"
fill /junk/one
for host in "${CONTROL[@]}"; do on "$host" 'systemctl stop --no-block kube-apiserver'; done
no_api() { ! kubectl --request-timeout=5s get --raw /livez; }
wait_for 120 no_api
expect_exit 1 slipway etcd status
expect_text output NOSPACE
started=$SECONDS
slipway etcd recover-space --yes
figure "recover-space took $((SECONDS - started)) s with the API down"
all_below 32000000
"$SLIPWAY" apply --yes
expect_writable

step "live data fills it, and only a higher quota helps"
# shellcheck disable=SC2016 # The host's shell expands it.
fill '/junk/$n'
write_file "quotaBackendBytes: 256Mi"
started=$SECONDS
# A component that cannot renew its lease exits, so there are restarts that no plan lists.
"$SLIPWAY" apply --yes
figure "raising the quota of the full etcd took $((SECONDS - started)) s"
expect_writable

step "the members give unused space back in turn"
etcdctl_on control-1 'del --prefix /junk/'
slipway etcd compact --yes
write_file "quotaBackendBytes: 256Mi, defrag: {leastGain: 16Mi}"
slipway apply --yes
wait_for 400 all_below 32000000
wait_for 60 hashes_agree 3

cp "$ROOT/examples/local.yaml" cluster.yaml
slipway apply --yes
expect_converged
