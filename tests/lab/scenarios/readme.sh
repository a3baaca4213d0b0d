# shellcheck shell=bash
# The README and "Getting started", as a newcomer follows them: on a fresh Debian 12 machine that has only the package, an
# artifact folder and kubectl, at a terminal, for the README's four hosts. The commands are read from those pages.

source "$ROOT/tests/lab/lib/checkout.sh"

no_cluster
GUIDE=$ROOT/docs/getting-started.md
lab() { slipway lab --name readme "$@"; }
as_root_on() { timeout 300 ssh -F "$(lab ssh-config)" "$1" "$2"; }

# typed PAGE START: the commands that begin so on that page.
typed() {
  sed -nE 's/ +# .*//; s/^    (\$ )?//p' "$1" | awk -v start="$2" 'index($0, start) == 1 { print; found = 1 } END { exit !found }' ||
    fail "$1 has no command that starts with '$2'"
}

# follow PAGE START [ANSWER]: runs them in a login shell at a terminal.
follow() {
  local commands
  commands=$(typed "$1" "$2") || exit
  echo "\$ $commands" >&2
  timeout 900 ssh -tt -q -F "$(lab ssh-config)" laptop "TERM=dumb bash -lec ${commands@Q}" <<<"${3:-}" | tr -d '\r'
}

"$(committed_checkout)/dev" package --out "$PWD/build/package"
awk '/^```/ { within = 0 } /^machines:/ { within = 1 } within' "$ROOT/README.md" >hosts.yaml
declare -A address
while read -r host ip; do address[$host]=$ip; done < <(sed -nE 's/.*name: ([a-z0-9-]+), address: ([0-9.]+).*/\1 \2/p' hosts.yaml)
expect_equal "the README's hosts" "${#address[@]}" 4
for host in "${!address[@]}"; do
  lab start "$host" "${address[$host]}" --network 192.0.2.0/24 --kernel "$(artifact kernel)" --root "$(artifact root.img)"
done
lab start laptop 192.0.2.100 --network 192.0.2.0/24 --kernel "$(artifact kernel)" \
  --root "$("$ROOT/scripts/lab/debian12-image.sh")"

step "what the newcomer brings: programs, an editor, and a key that the hosts take"
tar -c build/package/*.deb hosts.yaml | as_root_on laptop 'tar -x'
tar -ch -C "$SLIPWAY_ARTIFACTS" --exclude=./lab . | as_root_on laptop 'mkdir artifacts && tar -x -C artifacts'
as_root_on laptop 'install /dev/stdin /usr/local/bin/kubectl' <"$KUBECTL"
as_root_on laptop 'echo "export SLIPWAY_ARTIFACTS=~/artifacts" >>.profile && ssh-keygen -q -t ed25519 -N "" -f .ssh/id_ed25519'
as_root_on laptop 'install /dev/stdin /usr/local/bin/editor' <<'SCRIPT'
#!/bin/sh
sed -i '/^machines:/,/^backup:/{/^backup:/!d}' "$1" && cat ~/hosts.yaml >>"$1"
SCRIPT
for host in "${!address[@]}"; do
  as_root_on laptop 'cat .ssh/id_ed25519.pub' | as_root_on "$host" 'cat >>/home/admin/.ssh/authorized_keys'
done

step "the README"
expect_exit 0 follow "$ROOT/README.md" "apt install"
expect_exit 0 follow "$ROOT/README.md" "slipway init"
expect_exit 0 follow "$ROOT/README.md" "editor"
step "a host that ssh has never met is named, with what to do"
expect_exit 1 follow "$ROOT/README.md" "slipway plan"
expect_text output cp-1 "accept the host's key"
as_root_on laptop "ssh-keyscan ${address[*]} >>.ssh/known_hosts"
expect_exit 0 follow "$ROOT/README.md" "slipway plan"
expect_exit 0 follow "$ROOT/README.md" "slipway apply" yes
expect_exit 0 follow "$ROOT/README.md" "slipway kubeconfig"
expect_equal "Ready nodes" "$(awk '$2 == "Ready" { print $1 }' output)" "$(printf '%s\n' "${!address[@]}" | sort)"

step "what only the guide has"
for start in "slipway explain" "slipway validate" "slipway render" "slipway status" "cp cluster.yaml" echo; do
  expect_exit 0 follow "$GUIDE" "$start"
done
expect_exit 0 follow "$GUIDE" "slipway plan --from"
expect_text output "restart kubelet on cp-1, cp-2, cp-3, worker-1: kubelet.maxPods changed"
expect_exit 0 follow "$GUIDE" "slipway apply" yes
expect_exit 0 as_root_on laptop 'kubectl get nodes -o json'
expect_json output '[.items[].status.capacity.pods] == ["200", "200", "200", "200"]'
expect_exit 0 follow "$GUIDE" "slipway destroy" "$(as_root_on laptop "sed -n 's/^name: //p' cluster.yaml")"
as_root_on cp-1 'ps -eo args' >output
expect_no_text output kube etcd containerd
destroy_labs
