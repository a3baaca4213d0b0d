# shellcheck shell=bash
# Holds a change to its plan: the processes that restart are exactly those that it lists.

# Prints "HOST SSH_CONFIG" for each machine that is on. These use the labs' own keys, so they work whatever the cluster
# file says.
running_machines() {
  local folder lab config
  for folder in "$SLIPWAY_LAB_DIR"/*/; do
    [[ -d $folder ]] || continue
    lab=("$SLIPWAY" lab --name "$(basename "$folder")")
    config=$("${lab[@]}" ssh-config) || continue
    "${lab[@]}" list | awk -v config="$config" '$2 == "running" { print $1, config }'
  done
}

# Prints "HOST UNIT RUN" for each running unit of /etc/systemd/system, and "HOST boot ID", on every machine that is on.
unit_runs() (
  # shellcheck disable=SC2016 # The machine's shell expands these.
  script='read -r id </proc/sys/kernel/random/boot_id; echo "boot $id"
    find /run/systemd/units -name "invocation:*" -printf "%P %l\n" | while read -r link run; do
      if [ -f "/etc/systemd/system/${link#*:}" ]; then echo "${link#*:} $run"; fi
    done'
  while read -r host config; do
    {
      runs=$(timeout 60 ssh -n -F "$config" "$host" "$script") || echo "the units of $host are unknown" >&2
      [[ -z $runs ]] || awk -v host="$host" '{ print host, $0 }' <<<"$runs"
    } &
  done < <(running_machines)
  wait
)

# restart_faults BEFORE AFTER PLAN: a line for each difference between what happened and the plan.
restart_faults() {
  jq -rs --arg before "$1" --arg after "$2" '
    def runs: split("\n") | map(split(" ") | select(length == 3) | {key: "\(.[0]) \(.[1])", value: .[2]}) | from_entries;
    def unit: "\(.host) \(.target // "etcd" | if contains(".") then . else . + ".service" end)";
    if length == 0 then error("no plan was printed") else [.[].steps[]] end
    | ($before | runs) as $before | ($after | runs) as $after
    | map(select(.action | IN("restart", "start", "uninstall", "form-etcd", "join-etcd")) | unit) as $listed
    | ($listed + [.[] | select(.action == "take-over") | .target = (.target // .items[]) | unit]) as $listed
    | map(select(.action | IN("stop", "end-epoch", "leave-etcd", "reset", "delete-machine", "resize")) | .host) as $leaving
    | ($before | keys[] | select($before[.] != $after[.] and (IN($listed[]) or (split(" ")[0] | IN($leaving[])) | not))
        | "\(.) \(if $after[.] then "restarted" else "ended" end), which the plan does not list"),
      (.[] | select(.action == "restart") | unit | select($before[.] == $after[.])
        | "\(.) did not restart, though the plan lists it")' "$3"
}

# with_planned_restarts COMMAND...: the command prints its plan as JSON. A breach gives the status 99, not Slipway's 1.
with_planned_restarts() {
  local before faults host unit
  before=$(unit_runs)
  "$@" >applied.json || return
  faults=$(restart_faults "$before" "$(unit_runs)" applied.json) || return 99
  [[ -n $faults ]] || return 0
  while read -r host unit _; do
    timeout 60 "$SLIPWAY" ssh "$host" -- "sudo journalctl -u $unit -t systemd -n 6 --no-pager" </dev/null >&2 || true
  done <<<"$faults"
  echo "FAIL: ${faults//$'\n'/$'\n'FAIL: }" >&2
  return 99
}

# Takes the place of the plain one. The plan that was carried out is left in ./applied.json.
slipway() {
  if [[ $1 =~ ^(apply|replace|rotate)$ && " $* " != *" -o "* ]]; then
    with_planned_restarts "$SLIPWAY" "$@" -o json
  else
    "$SLIPWAY" "$@"
  fi
}
