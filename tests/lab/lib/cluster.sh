# shellcheck shell=bash
# The cluster that ./cluster.yaml describes, and its hosts.

CONTROL=(control-1 control-2 control-3)
WORKERS=(workers-1 workers-2)
HOSTS=("${CONTROL[@]}" "${WORKERS[@]}")
KUBECTL=$(artifact kubectl)
# This computer in the lab's network.
# shellcheck disable=SC2034 # For the scenarios' servers.
BRIDGE=192.168.77.1

slipway() { "$SLIPWAY" "$@"; }
in_lab() { "$SLIPWAY" lab exec -- "$@"; }
lab_curl() { in_lab curl -sS --noproxy '*' --max-time 60 "$@"; }
kubectl() { timeout 400 "$KUBECTL" --kubeconfig "$WORK/cluster/admin.conf" --cache-dir "$WORK/kubectl" "$@"; }

# move_tools_inside LAB: from here on, $SLIPWAY and $KUBECTL run in the lab's network, and `slipway lab` needs no --name.
move_tools_inside() {
  local inside="${SLIPWAY@Q} lab --name $1"
  mkdir -p inside
  cat >inside/slipway <<SCRIPT
#!/usr/bin/env bash
[[ \$1 == lab ]] || exec $inside exec -- ${SLIPWAY@Q} "\$@"
[[ \$2 == --name ]] || exec $inside "\${@:2}"
exec ${SLIPWAY@Q} "\$@"
SCRIPT
  printf '%s\n' '#!/usr/bin/env bash' "exec $inside exec -- ${KUBECTL@Q} \"\$@\"" >inside/kubectl
  chmod +x inside/{slipway,kubectl}
  SLIPWAY=$PWD/inside/slipway KUBECTL=$PWD/inside/kubectl
}

# on HOST COMMAND: runs a shell command there.
on() { timeout 120 "$SLIPWAY" ssh "$1" -- "$2"; }

etcdctl_on() {
  on "$1" "sudo sh -c 'set -a; . /etc/slipway/etcd/etcdctl.env; /opt/slipway/bin/etcdctl $2'"
}

# Starts from nothing, with the example file.
no_cluster() {
  destroy_labs
  rm -rf "$WORK"/cluster/*
  cp "$ROOT/examples/local.yaml" cluster.yaml
}

# cluster_file NAME: prints that file of tests/lab/clusters, with what only the artifact folder knows filled in.
cluster_file() {
  jq -jR --slurp --slurpfile index "$SLIPWAY_ARTIFACTS/index.json" --arg folder "$SLIPWAY_ARTIFACTS" '
    def field($name; $field): [$index[0].artifacts[] | select(.name == $name)] | last | .[$field] // error("no \($name)");
    gsub("@(?<field>version|sha256) (?<name>[a-z_-]+)@"; field(.name; .field)) | gsub("@artifacts@"; $folder | tojson)' \
    "$ROOT/tests/lab/clusters/$1.yaml"
}

# Leaves a healthy cluster of cluster.yaml as it stands, and credentials for it.
bring_up() {
  slipway apply --yes
  slipway kubeconfig >admin.conf
}

# Leaves a healthy cluster of the example file, which an earlier scenario may have made.
shared_cluster() {
  [[ -d $SLIPWAY_LAB_DIR/lab ]] || no_cluster
  bring_up
}

# nodes_ready COUNT
nodes_ready() {
  local states
  states=$(kubectl --request-timeout=10s get nodes --no-headers)
  echo "$states"
  [[ $(grep -c ' Ready ' <<<"$states") == "$1" && $(wc -l <<<"$states") == "$1" ]]
}

expect_converged() {
  expect_exit 0 slipway plan --detailed-exitcode
  expect_exit 0 slipway status
}

expect_no_changes() {
  expect_exit 0 slipway apply --yes
  expect_json applied.json '.steps == []'
}

# command_line HOST UNIT: the arguments of its running process, one a line.
command_line() { on "$1" "cat /proc/\$(systemctl show --value -p MainPID $2)/cmdline" | tr '\0' '\n'; }

# Names the current run of each of the cluster's services, on the given hosts or all.
service_runs() {
  local host hosts=("$@")
  ((${#hosts[@]})) || hosts=("${HOSTS[@]}")
  for host in "${hosts[@]}"; do
    # shellcheck disable=SC2016 # The host's shell expands these.
    on "$host" 'cd /etc/systemd/system; systemctl show -p Id -p InvocationID $(grep -l "^# Written by Slipway" *.service)' |
      awk -F= -v host="$host" '$1 == "Id" { unit = $2 } $1 == "InvocationID" { run = $2 }
        unit && run { print host, unit, run; unit = run = "" }'
  done
}

# restarted BEFORE AFTER: the "host unit" of each service whose run differs.
restarted() { comm -3 <(sort <<<"$1") <(sort <<<"$2") | awk '{ print $1, $2 }' | sort -u; }

# Changes whenever a file that Slipway owns is written, even with the same content.
file_versions() {
  local host
  for host in "${HOSTS[@]}"; do
    on "$host" "find /etc/slipway /etc/systemd/system /etc/sysctl.d /etc/modules-load.d /opt/slipway /var/lib/slipway \
      -printf '$host %p %i %s %C@\n'" | sort
  done
}

# hashes_agree COUNT: at one revision. A member that is behind, or a compaction meanwhile, means another try.
hashes_agree() {
  local revision
  revision=$(etcdctl_on control-1 'endpoint status -w json' | jq -e '.[0].Status.header.revision') &&
    etcdctl_on control-1 "endpoint hashkv --cluster --rev $revision --command-timeout 30s -w json" | tee hashes.json &&
    jq -e --argjson count "$1" 'length == $count and (map(.HashKV.hash) | unique | length) == 1' hashes.json
}

etcd_leader() { { slipway status -o json || true; } | jq -er '.hosts[] | select(.etcd == "leader") | .name'; }
cluster_id() { on "$1" 'sudo cat /var/lib/slipway/record.json' | jq -er .stamp.clusterId; }

# finish_creation ID: one apply makes the cluster that a killed one began.
finish_creation() {
  local host
  bring_up
  nodes_ready 5
  expect_converged
  for host in "${CONTROL[@]}"; do expect_equal "the cluster's ID on $host" "$(cluster_id "$host")" "$1"; done
}

# has_in_order FILE PATTERN...: a line matches each, after one that matches the one before.
has_in_order() {
  awk 'BEGIN { for (i = 2; i < ARGC; i++) wanted[++count] = ARGV[i]; ARGC = 2 }
    found < count && $0 ~ wanted[found + 1] { found++ } END { exit found < count }' "$@"
}

kill_apply_at() { kill_at "apply --yes" "$1"; }

# start_until "ARGUMENTS" PATTERN...: leaves Slipway running, as $!, once its progress in killed.log has lines that match.
start_until() {
  local arguments pid deadline=$((SECONDS + 1200))
  read -ra arguments <<<"$1"
  shift
  : >killed.log
  "$SLIPWAY" "${arguments[@]}" >>killed.log 2>&1 &
  pid=$!
  until has_in_order killed.log "$@"; do
    if ((SECONDS > deadline)) || ! kill -0 "$pid"; then fail "it never got to '$*':"$'\n'"$(cat killed.log)"; fi
    sleep 0.1
  done
}

# kill_at "ARGUMENTS" PATTERN...: the same, and then SIGKILL.
kill_at() {
  start_until "$@"
  kill_started
}

# Kills what start_until left running.
kill_started() {
  local status=0
  kill -KILL $!
  wait $! || status=$?
  expect_equal "the killed command's exit status" "$status" 137
  tail -n 3 killed.log
}
