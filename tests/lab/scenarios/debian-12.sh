# shellcheck shell=bash
# The agent on Debian 12, with its systemd, sshd, sudo, nftables and glibc. The kernel is the lab's.
# etcd and containerd are Debian 13's, which ask only for glibc 2.34. runc is Debian 12's own, since the usual one
# needs a newer libseccomp than it has.

# shellcheck disable=SC2034 # It is exported already.
SLIPWAY_ARTIFACTS=$(SLIPWAY_RUNC_SUITE=bookworm "$ROOT/scripts/artifacts.sh")
no_cluster
ADDRESS=192.0.2.12
lab() { slipway lab --name old "$@"; }
# As root, while Slipway logs in as admin.
on() { timeout 120 ssh -F "$(lab ssh-config)" "$1" "$2"; }
kubectl() { lab exec -- timeout 400 "$KUBECTL" --kubeconfig admin.conf --cache-dir "$WORK/kubectl" "$@"; }
# shellcheck disable=SC2034 # cluster.sh reads it.
HOSTS=(old)

kernel=$("$ROOT/scripts/lab/kernel.sh")
image=$("$ROOT/scripts/lab/debian12-image.sh")
lab start old "$ADDRESS" --network 192.0.2.0/24 --kernel "$kernel" --root "$image"
on old 'cat /etc/os-release; getconf GNU_LIBC_VERSION; systemctl --version' >system
expect_text system 'VERSION_ID="12"' "glibc 2.36" "systemd 252"
cat >cluster.yaml <<YAML
apiVersion: slipway/v1
name: old
machines:
  provider: ssh
  ssh: {user: admin, configFile: "$(lab ssh-config)"}
pools:
  all:
    roles: [control-plane, etcd, worker]
    hosts: [{name: old, address: $ADDRESS}]
YAML

step "preflight reads this system's ports, files and clock"
lab set-clock old -10m
on old 'systemd-run --unit squatter systemd-socket-activate -l 6443 /bin/true &&
  mkdir /etc/kubernetes && touch /etc/kubernetes/kubelet.conf'
expect_exit 1 slipway apply --yes
expect_text output "old: its clock is " "old: port 6443 is in use" "old: it already runs"
lab set-clock old 0
on old 'systemctl stop squatter && rm -r /etc/kubernetes'

step "the cluster"
started=$SECONDS
bring_up
figure "a cluster of one Debian 12 host: $((SECONDS - started)) s"
nodes_ready 1
kubectl get node old -o json >node.json
expect_json node.json '.status.nodeInfo.osImage | contains("bookworm")'
expect_equal "the host's agent" "$(on old 'cat /opt/slipway/bin/slipway | sha256sum')" "$(sha256sum <"$SLIPWAY")"
expect_traffic old old

step "this systemd understands every line of the units"
on old 'journalctl -b -o cat _PID=1' >systemd.log
expect_text systemd.log kubelet.service
expect_no_text systemd.log "Unknown key" "Unknown section" "Failed to parse"

step "a second apply changes nothing"
files=$(file_versions)
runs=$(service_runs)
expect_text <(echo "$files") "old /etc/slipway/kubelet/config.yaml"
expect_text <(echo "$runs") "old kubelet.service"
expect_text <(echo "$runs") "old etcd.service"
expect_exit 0 slipway apply --yes
expect_text output "No changes"
expect_equal "files" "$(file_versions)" "$files"
expect_equal "processes" "$(service_runs)" "$runs"
expect_converged

step "destroy empties the host"
slipway destroy --yes
on old 'ps -eo args; ip link; findmnt; nft list tables; ls /etc /opt /var/lib' >output
expect_no_text output httpd /pause containerd kube slipway
destroy_labs
