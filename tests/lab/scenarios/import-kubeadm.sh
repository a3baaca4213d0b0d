# shellcheck shell=bash
# `import kubeadm` against what the real kubeadm prints, accepts and migrates. Needs no machine.

samples=$ROOT/src/import/testdata/kubeadm
# With no network, so that it cannot ask upstream for a version.
kubeadm() { timeout 60 unshare --net "$(artifact kubeadm)" "$@"; }
# settings CONFIG: what it imports to, without comments.
settings() { slipway import kubeadm "$1" | sed -E 's/(^| )# .*//; /^$/d'; }

step "kubeadm accepts our sample, one host's documents at a time"
rm -f document-*
csplit --quiet --elide-empty-files --prefix document- "$samples/v1beta4.yaml" '/^---/' '{*}'
mapfile -t joins < <(grep -l '^kind: JoinConfiguration' document-*)
mapfile -t others < <(grep -l '^kind: [ICK]' document-*)
expect_equal "documents" "${#joins[@]} ${#others[@]}" "3 4"
cat "${others[@]}" >first-host.yaml
for config in first-host.yaml "${joins[@]}"; do
  expect_exit 0 kubeadm config validate --config "$config"
done

step "its defaults come to a short file, with nothing lost"
kubeadm config print init-defaults --component-configs KubeletConfiguration,KubeProxyConfiguration >defaults.yaml
slipway import kubeadm defaults.yaml -o json >defaults.json
expect_json defaults.json '[.keys[] | select(.status == "unsupported")] == []' '.keys | length > 100'
expect_no_text defaults.json "$(sed -n 's/^ *token: //p' defaults.yaml)"
settings defaults.yaml >defaults.settings
expect_no_text defaults.settings config: extraArgs: 1.2.3.4
sed 's/"FILL IN: [^"]*"/192.0.2.11/' defaults.settings >imported.yaml
expect_exit 0 slipway validate -f imported.yaml
figure "$(jq '.keys | length' defaults.json) keys of kubeadm's defaults make $(wc -l <defaults.settings) lines"
for kind in join reset upgrade; do
  kubeadm config print "$kind-defaults" >"$kind.yaml"
  slipway import kubeadm "$kind.yaml" -o json >"$kind.json"
  expect_json "$kind.json" '[.keys[] | select(.status == "unsupported")] == []' '.keys | length > 5'
done

step "a config of v1beta3 imports as it does once kubeadm has migrated it and filled in its defaults"
cat >old.yaml <<YAML
apiVersion: kubeadm.k8s.io/v1beta3
kind: InitConfiguration
localAPIEndpoint: {advertiseAddress: 192.0.2.11}
nodeRegistration:
  name: cp-1
  criSocket: unix:///run/containerd/containerd.sock
  kubeletExtraArgs: {max-pods: "60"}
---
apiVersion: kubeadm.k8s.io/v1beta3
kind: ClusterConfiguration
kubernetesVersion: $(kubeadm version -o short)
networking: {podSubnet: 10.32.0.0/14}
apiServer: {extraArgs: {event-ttl: 2h, request-timeout: 2m}}
etcd: {local: {extraArgs: {snapshot-count: "5000"}}}
YAML
kubeadm config migrate --old-config old.yaml --new-config new.yaml
expect_text new.yaml v1beta4 "serviceSubnet: 10.96.0.0/12"
# Only v1beta4 names the algorithm of keys.
expect_equal "the settings" "$(settings old.yaml)" "$(settings new.yaml | grep -vxE 'pki:|  keyAlgorithm: rsa2048')"
