#!/usr/bin/env bash
# Usage: mistakes.sh SLIPWAY
# A new user's common mistakes, and the whole of what Slipway says to each.
# shellcheck disable=SC2016 # The backticks are the messages', and each $ is sed's.

source "$(dirname "$0")/scratch.sh"
export SLIPWAY_ARTIFACTS=$scratch/artifacts
unset REGISTRY_PASSWORD
mkdir artifacts
echo '{"format": 1, "artifacts": []}' >artifacts/index.json

# Nothing listens on port 1.
cat >good.yaml <<'YAML'
apiVersion: slipway/v1
name: prod
kubernetes:
  version: 1.34.3
machines:
  provider: ssh
  ssh: {port: 1, configFile: /dev/null}
pools:
  all:
    roles: [control-plane, etcd, worker]
    hosts:
      - {name: cp-1, address: 192.0.2.11, sshAddress: 127.0.0.1}
YAML

# says COMMAND... <TEXT: it fails, and prints just that.
says() {
  expect_exit 1 "$@" </dev/null
  expect_equal "what '$*' says" "$(cat output)" "$(cat)"
}

# edit_gets SED_SCRIPT <TEXT: validate finds one error in the edited file.
edit_gets() {
  sed "$1" good.yaml >cluster.yaml
  says "$slipway" validate <<<"$(cat)"$'\nerror: cluster.yaml has 1 error'
}

step "a file that is not there"
says "$slipway" plan <<'TEXT'
cluster.yaml: error: there is no such file
hint: name another with -f, or write one with `slipway init`
error: cluster.yaml has 1 error
TEXT
says "$slipway" plan -f good.yaml --from old.yaml <<<'error: --from: there is no file old.yaml'
says "$slipway" validate good.yaml <<'TEXT'
error: `slipway validate` did not expect 'good.yaml'
hint: name the cluster file with -f
TEXT
says env SLIPWAY_ARTIFACTS=/nowhere "$slipway" init \
  <<<'error: there is no artifact folder /nowhere/, which artifacts.source or SLIPWAY_ARTIFACTS names'

step "wrong indentation, and a tab"
edit_gets 's/^    hosts/     hosts/' <<'TEXT'
cluster.yaml:11:6: error: unexpected indentation or text
   11 |      hosts:
      |      ^
hint: line it up with the keys or list items beside it, and quote a value that holds punctuation
TEXT
edit_gets 's/^    hosts/  hosts/' <<'TEXT'
cluster.yaml:11:3: error: unknown setting 'hosts' in pools
   11 |   hosts:
      |   ^~~~~
hint: it belongs in pools.NAME
TEXT
edit_gets 's/^  version/\tversion/' <<'TEXT'
cluster.yaml:4:1: error: YAML does not allow a tab here
    4 | \tversion: 1.34.3
      | ^~
hint: indent with spaces
TEXT

step "a misspelt key, and another tool's word"
edit_gets '$a kubelet: {maxPod: 200}' <<'TEXT'
cluster.yaml:13:11: error: unknown setting 'maxPod' in kubelet
   13 | kubelet: {maxPod: 200}
      |           ^~~~~~
hint: did you mean 'maxPods'?
TEXT
edit_gets 's/control-plane/master/' <<'TEXT'
cluster.yaml:10:13: error: pools.all.roles: 'master' is not control-plane, etcd, worker or ca
   10 |     roles: [master, etcd, worker]
      |             ^~~~~~
hint: for example, roles: [control-plane, etcd]
TEXT

step "versions"
edit_gets 's/1.34.3/1.29.0/' <<'TEXT'
cluster.yaml:4:12: error: kubernetes.version: '1.29.0' is not supported
    4 |   version: 1.29.0
      |            ^~~~~~
hint: it must be from 1.32 to 1.37
TEXT
edit_gets 's/1.34.3/1.34/' <<'TEXT'
cluster.yaml:4:12: error: kubernetes.version: '1.34' has no patch number
    4 |   version: 1.34
      |            ^~~~
hint: give all three numbers, as in 1.34.0
TEXT

edit_gets 's/1.34.3/latest/' <<'TEXT'
cluster.yaml:4:12: error: kubernetes.version: 'latest' is not a version of three numbers
    4 |   version: latest
      |            ^~~~~~
hint: for example, version: 1.34.3
TEXT

step "a login in the wrong place"
edit_gets 's/port: 1,/password: x,/' <<'TEXT'
cluster.yaml:7:9: error: unknown setting 'password' in machines.ssh
    7 |   ssh: {password: x, configFile: /dev/null}
      |         ^~~~~~~~
hint: logins use keys: name one as identityFile, or have it in your ssh agent
TEXT
edit_gets 's/192.0.2.11/root@192.0.2.11/' <<'TEXT'
cluster.yaml:12:31: error: pools.all.hosts[0].address: 'root@192.0.2.11' is not an IP address
   12 |       - {name: cp-1, address: root@192.0.2.11, sshAddress: 127.0.0.1}
      |                               ^~~~~~~~~~~~~~~
hint: write just 192.0.2.11; a name for ssh goes in sshAddress, and a user or port in machines.ssh
TEXT

step "values of options"
says "$slipway" init -f new.yaml --name My_Cluster <<'TEXT'
error: --name: 'My_Cluster' is not a DNS label
hint: use a-z, 0-9 and '-', and start and end with a letter or a digit
TEXT
says "$slipway" kubeconfig -f good.yaml --ttl 7d <<'TEXT'
error: --ttl: '7d' is not a duration such as 250ms, 90s or 1h30m
hint: count in hours: a week is 168h
TEXT

step "ranges that overlap"
edit_gets '$a network: {pods: 10.0.0.0/8, services: 10.96.0.0/16}' <<'TEXT'
cluster.yaml:13:39: error: network.services (10.96.0.0/16) overlaps network.pods (10.0.0.0/8)
   13 | network: {pods: 10.0.0.0/8, services: 10.96.0.0/16}
      |                                       ^~~~~~~~~~~~
hint: choose ranges that share no address
TEXT

step "a secret that is not in the environment"
sed '$a containerd: {credentials: [{host: r.example.com, username: u, password: {env: REGISTRY_PASSWORD}}]}' \
  good.yaml >cluster.yaml
expect_exit 0 "$slipway" validate
says "$slipway" plan <<<'error: containerd.credentials[0].password needs the variable REGISTRY_PASSWORD, which is not set'

step "commands and options that do not exist"
cp good.yaml cluster.yaml
says "$slipway" aply <<'TEXT'
error: there is no command 'aply'
hint: did you mean `slipway apply`?
TEXT
says "$slipway" upgrade <<'TEXT'
error: there is no command 'upgrade'
hint: edit kubernetes.version in the file, and run `slipway apply`
TEXT
says "$slipway" apply --dry-run <<'TEXT'
error: `slipway apply` has no option --dry-run
hint: `slipway plan` shows what `slipway apply` would do
TEXT
says "$slipway" plan --max-impcat live <<'TEXT'
error: `slipway plan` has no option --max-impcat
hint: did you mean --max-impact?
TEXT

step "a misspelt host"
for command in ssh logs replace; do
  says "$slipway" "$command" cp1 <<'TEXT'
error: cluster.yaml has no host named 'cp1'
hint: did you mean 'cp-1'?
TEXT
done

step "a host that refuses SSH"
says "$slipway" apply --yes <<'TEXT'
Refusals:
  forbidden  cp-1: a new cluster is founded only when every host is known to be empty, and this one does not answer: ssh: connect to host 127.0.0.1 port 1: Connection refused

Refused, for 1 reason. Nothing was changed.
TEXT
says "$slipway" status <<'TEXT'
error: no host that answers holds a cluster's record
  cp-1: ssh: connect to host 127.0.0.1 port 1: Connection refused
hint: A host that does not answer may hold one, so reach those first.
hint: `slipway apply` creates a cluster, and `slipway restore` brings back one that is lost.
TEXT

step "no ssh on the PATH"
says env PATH=/nowhere "$slipway" ssh cp-1 <<'TEXT'
error: cannot run ssh: No such file or directory
hint: install the OpenSSH client
TEXT
says env PATH=/nowhere "$slipway" status <<'TEXT'
error: no host that answers holds a cluster's record
  cp-1: cannot run ssh: No such file or directory
    hint: install the OpenSSH client
hint: A host that does not answer may hold one, so reach those first.
hint: `slipway apply` creates a cluster, and `slipway restore` brings back one that is lost.
TEXT

step "the lab's commands take -f anywhere, and need no file to help"
rm cluster.yaml
for words in '-f good.yaml console cp-1' 'console -f good.yaml cp-1' 'console cp-1 --file=good.yaml' '--name prod console cp-1'; do
  read -ra arguments <<<"$words"
  expect_exit 1 "$slipway" lab "${arguments[@]}"
  expect_text output "'prod'"
done
expect_exit 1 "$slipway" lab -f good.yaml exec tail -f log
expect_text output "'prod'"
expect_exit 0 "$slipway" lab -f good.yaml list
expect_text output "This lab has no machines."
expect_exit 0 "$slipway" lab list --help
expect_text output "Usage: slipway lab"
says "$slipway" lab lst <<'TEXT'
error: there is no command 'lst'
hint: did you mean `slipway lab list`?
TEXT
