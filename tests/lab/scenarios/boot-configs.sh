# shellcheck shell=bash
# Every kind of boot config passes the real validators and the published schemas. cloud-init runs only on a lab machine,
# where it looks for no metadata service.

source "$ROOT/tests/lab/lib/boot.sh"

no_cluster
open_boot_lab
cp "$ROOT/examples/flatcar.yaml" example.yaml
cluster_file boot >options.yaml
cat >own.yaml <<'YAML'
apiVersion: slipway/v1
name: own
machines: {provider: boot, boot: {agentUrl: "http://[2001:db8::1]/a;b", cloud: aws}}
network: {pods: "fd00:1::/56", services: "fd00:2::/112"}
pools:
  all: {roles: [control-plane, etcd], hosts: [{name: one, address: "2001:db8::2"}]}
  workers:
    roles: [worker]
    maxCount: 3
    os: {family: flatcar, flatcar: {reprovision: true, containerd: flatcar, locksmithd: omitted, updateEngine: omitted}}
    files: [{path: "/etc/a b", content: "grüß: \"$HOME\" %n\n"}, {path: /etc/empty, content: ""}]
    units:
      - {name: slipway-boot.service, content: "[Service]\nExecStart=/opt/slipway-boot/slipway node boot\n[Install]\nWantedBy=multi-user.target\n"}
      - {name: idle.service, content: "[Service]\nExecStart=/bin/true\n"}
YAML
mkdir configs
for name in example options own; do
  for format in ignition cloud-init; do slipway render -f "$name.yaml" --format "$format" --out "$name"; done
  for config in "$name"/boot/{hosts,pools}/*; do cp "$config" "configs/$name-${config##*/}"; done
done
expect_equal "the configs" "$(find configs -type f -size -33k | wc -l)" 26

step "ignition-validate"
validate=$(debian_package ignition)/usr/bin/ignition-validate
for config in configs/*.ign; do
  expect_exit 0 "$validate" "$config"
  expect_equal "the warnings about $config" "$(<output)" ""
done
jq '.storage.files[0].path = "relative"' configs/own-one.ign >bad.ign
expect_exit 1 "$validate" bad.ign

step "cloud-init schema"
echo '#cloud-config' >empty.yaml
boot_with_cloud_init judge 5 empty.yaml
sed 's/^write_files:/write_file:/' configs/own-one.yaml >bad.yaml
tar -c configs bad.yaml | on judge 'tar -x'
# shellcheck disable=SC2016 # The machine's shell expands this.
expect_exit 0 on judge 'for config in configs/*.yaml; do cloud-init schema --config-file $config || exit; done'
expect_equal "the configs that cloud-init calls valid" "$(grep -c '^Valid schema' output)" 13
expect_exit 1 on judge 'cloud-init schema --config-file bad.yaml'

step "the published schemas"
data=$ROOT/../shared/data
if [[ -d $data/ignition && -d $data/cloud-init ]]; then
  on judge 'cat >ign.json' <"$data/ignition/ignition-3.3.schema.json"
  on judge 'cat >yaml.json' <"$data/cloud-init/schema-cloud-config-v1.json"
  expect_exit 0 on judge 'python3 -' <"$FIXTURES/check-schemas.py"
  expect_text output "26 configs are valid"
else
  figure "skipped: the check against the published schemas, which are not in ../shared/data"
fi
