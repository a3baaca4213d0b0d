#!/usr/bin/env bash
# Usage: offline.sh SLIPWAY
# The executable as a user runs it, for all that needs no host.

source "$(dirname "$0")/scratch.sh"
export SLIPWAY_ARTIFACTS=$scratch/artifacts
mkdir artifacts bin
entry() { printf '{"component":"kubernetes","version":"%s","arch":"amd64","name":"kubelet","path":"k","sha256":"%064d","size":1}' "$1" 0; }
echo "{\"format\":1,\"artifacts\":[$(entry 1.33.12),$(entry 1.33.4)]}" >artifacts/index.json
# Every host is unreachable, and says so in a way that would steer a terminal.
printf '#!/bin/sh\nprintf "ssh: connect to host: \\033[2JNo route to host\\n" >&2\nexit 255\n' >bin/ssh
chmod +x bin/ssh
PATH=$scratch/bin:$PATH

step "init writes the newest Kubernetes on offer, and overwrites nothing"
expect_exit 0 "$slipway" init
expect_text cluster.yaml 1.33.12 "provider: local"
expect_exit 0 "$slipway" validate
cp cluster.yaml first.yaml
expect_exit 1 "$slipway" init
cmp cluster.yaml first.yaml
expect_exit 1 "$slipway" init -f other.yaml --name Not_A_Name
[[ ! -e other.yaml ]] || fail "init wrote a file with a bad name"

step "boot configs, and a pool that has no fixed hosts"
expect_exit 1 "$slipway" render --format ignition --out not-boot
[[ ! -e not-boot ]] || fail "render wrote files before it refused the format"
cp "$ROOT/examples/flatcar.yaml" boot.yaml
expect_exit 0 "$slipway" render -f boot.yaml --format ignition --out booting
cp booting/boot/pools/workers.ign first.ign
expect_exit 0 "$slipway" render -f boot.yaml --format ignition --out booting
cmp first.ign booting/boot/pools/workers.ign
rm booting/boot/keys.json
expect_exit 1 "$slipway" render -f boot.yaml --format ignition --out booting
expect_text output "has no keys.json"
mkdir programs
{ cat boot.yaml && echo 'artifacts: {source: ./programs}'; } >edited.yaml
expect_exit 1 "$slipway" render -f edited.yaml --format cloud-init --out unread
expect_text output "the signers cannot read"
sed 's/^    maxCount:.*/&\n    kubelet: {maxPods: 50}/' boot.yaml >edited.yaml
expect_exit 0 "$slipway" plan -f edited.yaml --from boot.yaml
expect_text output "restart kubelet on workers.any"

step "every command refuses a bad file, with all of its mistakes"
cp "$ROOT/examples/ssh.yaml" old.yaml
sed 's/maxPods/maxPod/; s/name: cp-2/name: CP-2/' old.yaml >bad.yaml
for command in validate plan 'apply --yes' 'destroy --yes' 'replace cp-1' status kubeconfig 'render --out out' 'ssh cp-1' 'logs cp-1'; do
  read -ra words <<<"$command"
  expect_exit 1 "$slipway" "${words[@]}" -f bad.yaml
  expect_text output "bad.yaml:" "maxPods" "cp-2" "has 2 errors"
done
[[ ! -e out && ! -e labs ]] || fail "a refused command wrote something"
expect_exit 1 "$slipway" plan --no-such-flag
expect_exit 1 "$slipway"
expect_exit 0 "$slipway" plan --help
expect_text output "Usage: slipway plan" "--from FILE"
expect_exit 1 "$slipway" plan -f a.yaml -f b.yaml
expect_text output "--file can be given only once"
expect_exit 1 "$slipway" rotate
expect_text output "WHAT is required: ca, "
expect_exit 0 "$slipway" init -f own.yaml --provider ssh
expect_text output "Next: put your hosts' addresses in the file, and run slipway plan -f own.yaml"

step "render gives the same bytes for any order, and drops a host that has gone"
"$slipway" render -f old.yaml --out a
sed '/name: cp-1/{h;d}; /name: cp-3/G' old.yaml >reordered.yaml
"$slipway" render -f reordered.yaml --out b
diff -r a b
grep -v worker-2 old.yaml >fewer.yaml
"$slipway" render -f fewer.yaml --out b
[[ -d a/hosts/worker-2 && ! -e b/hosts/worker-2 ]] || fail "worker-2 is still rendered"
mkdir -p mine/hosts
expect_exit 1 "$slipway" render -f old.yaml --out mine

step "plan --from"
# impact_of SED_SCRIPT: the plan's impact and causes.
impact_of() {
  sed "$1" old.yaml >new.yaml
  { "$slipway" plan -f new.yaml --from old.yaml -o json || true; } | jq -r '[.impact] + ([.steps[].settings[]] | unique) | join(" ")'
}
expect_equal "no edit" "$(impact_of 's/^#.*/# Another comment./')" none
expect_equal "a flag" "$(impact_of 's/event-ttl: 2h/event-ttl: 3h/')" "restart apiServer.extraArgs"
expect_exit 2 "$slipway" plan -f new.yaml --from old.yaml --detailed-exitcode
expect_text output "- --event-ttl=2h" "+ --event-ttl=3h"
expect_exit 1 "$slipway" plan -f new.yaml --from old.yaml --max-impact live
expect_exit 0 "$slipway" plan -f new.yaml --from old.yaml --max-impact restart
expect_equal "a label" "$(impact_of 's/tier: general/tier: other/')" "live pools.workers.labels"
expect_equal "a name" "$(impact_of 's/kubernetes.example.com/k.example.com/')" "live apiServer.names"
expect_equal "an id" "$(impact_of 's/^name: prod/&\nid: 0123456789/')" none
expect_equal "the MTU" "$(impact_of 's/^  routing: vxlan/&\n  mtu: 1400/')" "restart network.mtu"
expect_equal "a range" "$(impact_of 's/10.96.0.0/10.97.0.0/')" "forbidden network.services"
expect_exit 1 "$slipway" plan -f new.yaml --from old.yaml -o json

sed 's/^  provider: local/&\n  local: {memory: 3Gi}/' cluster.yaml >new.yaml
expect_exit 0 "$slipway" plan -f new.yaml --from cluster.yaml
expect_text output "new-hosts-only" "machines.local.memory changed"

step "--only keeps what is named, and lists the rest"
sed 's/maxPods: 110/maxPods: 100/; s/event-ttl: 2h/event-ttl: 3h/; s/tier: general/tier: other/' old.yaml >new.yaml
compare() { "$slipway" plan -f new.yaml --from old.yaml "$@"; }
restarts() { compare -o json "$@" | jq -r '[.steps[] | select(.action == "restart") | .host + ":" + .target] | join(" ")'; }
expect_equal "a host" "$(restarts --only worker-2)" "worker-2:kubelet"
expect_equal "a pool and a host" "$(restarts --only workers,cp-2)" \
  "cp-2:kube-apiserver cp-2:kubelet worker-1:kubelet worker-2:kubelet"
expect_equal "both kinds" "$(restarts --only kube-apiserver --only host/cp-3)" "cp-3:kube-apiserver"
expect_equal "nothing is lost" "$(compare -o json --only cp-1 | jq '.steps + .deferred | length')" \
  "$(compare -o json | jq '.steps | length')"
expect_equal "one at a time" \
  "$(compare -o json --only cp-1,cp-3 | jq '.steps[] | select(.id == "cp-3/restart/kube-apiserver") |
    any(.after[]; . == "cp-1/await-node/kubelet")')" true
expect_exit 2 compare --only worker-1 --detailed-exitcode
expect_text output "Deferred:" "restart kube-apiserver on cp-1, cp-2, cp-3" "1 restart: kubelet on 1 host."
expect_exit 0 compare --only etcd --detailed-exitcode --max-impact none
expect_exit 1 compare --only worker-1 --max-impact live
expect_exit 1 compare --only kublet
expect_text output "did you mean 'kubelet'?"
expect_exit 1 compare --only ''
expect_exit 1 compare --only ,
sed -i 's/^  workers:/  kubelet:/' new.yaml
expect_exit 1 compare --only kubelet
expect_text output "pool/kubelet or component/kubelet"
expect_exit 1 "$slipway" apply -f old.yaml saved.json --only cp-1
expect_text output excludes
sed 's/10.96.0.0/10.97.0.0/' old.yaml >new.yaml
expect_exit 1 compare --only worker-1
expect_text output "network.services cannot change"

step "-o markdown is for plan alone, and a user's text stays in its fence"
sed 's/event-ttl: 2h/&\n    audit-log-path: "\/a|```<b>@all"/' old.yaml >new.yaml
expect_exit 0 compare -o markdown
# shellcheck disable=SC2016  # The backticks are Markdown's.
expect_text output '### Slipway plan: impact `restart`' '| restart | ' '<details>' '````diff' '@all'
# shellcheck disable=SC2016  # The backticks are Markdown's.
sed '/^````diff$/,/^````$/d' output >outside
expect_no_text outside '@all' '<b>'
expect_exit 1 "$slipway" apply -f old.yaml -o markdown
expect_text output "is not one of text, json"

step "a plan for 500 hosts fits two screens"
# large WORKERS: a cluster file.
large() {
  sed 's|10.244.0.0/16|10.128.0.0/12|; /worker-1/,$d' old.yaml
  for ((n = 1; n <= $1; n++)); do echo "      - {name: worker-$n, address: 198.18.$((n / 200)).$((n % 200 + 1))}"; done
  sed 's|10.244.0.0/16|10.128.0.0/12|; 1,/worker-2/d' old.yaml
}
expect_short() { (($(wc -l <output) <= 100 && $(wc -c <output) <= 12000)) || fail "the plan is too long"; }
large 497 >500.yaml
large 297 >300.yaml
sed 's/maxPods: 110/maxPods: 100/' 500.yaml >new.yaml
expect_exit 0 "$slipway" plan -f new.yaml --from 500.yaml
expect_short
expect_text output "500 restarts: kubelet on 500 hosts." "maxPods" "--only HOST"
expect_exit 0 "$slipway" plan -f new.yaml --from 500.yaml --only worker-321
expect_short
expect_text output "restart kubelet on worker-321: "
expect_exit 0 "$slipway" plan -f 500.yaml --from 300.yaml
expect_short
expect_text output "and 197 more" "Nothing restarts."
expect_exit 1 "$slipway" plan -f 500.yaml
expect_short
expect_text output "and 497 more" "No route to host"

step "replace names a host of the file"
expect_exit 1 "$slipway" replace wroker-1 -f old.yaml --yes --allow replace
expect_text output "did you mean 'worker-1'?"
expect_exit 1 "$slipway" replace -f old.yaml

step "flags that would be ignored, or would stop the API server, are refused"
{ sed 's/event-ttl: 2h/oidc-client-id: a/' old.yaml && echo 'kubeProxy: {extraArgs: {masquerade-all: true, v: 2}}
scheduler: {extraArgs: {kube-api-qps: 5}}'; } >new.yaml
expect_exit 1 "$slipway" validate -f new.yaml
expect_text output "'oidc-client-id' cannot" "use kubeProxy.config" "use scheduler.config" "has 3 errors"

step "hosts that do not answer are not taken to be empty"
expect_exit 1 "$slipway" apply -f old.yaml --yes
expect_text output "does not answer" "No route to host" "Nothing was changed"
expect_no_text output $'\033'
expect_exit 1 "$slipway" status -f old.yaml

step "colour is for terminals, unless NO_COLOR is set"
on_terminal() { TERM=xterm script -qec "$1 '$slipway' plan -f reordered.yaml --from fewer.yaml" /dev/null </dev/null >output; }
on_terminal 'NO_COLOR='
expect_text output $'\033[32m'
on_terminal NO_COLOR=1
expect_no_text output $'\033'
