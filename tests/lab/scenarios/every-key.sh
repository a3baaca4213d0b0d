# shellcheck shell=bash
# The files in tests/lab/clusters are valid, and between them set every key away from its default. Needs no machine.

# A key here also stands for those under it.
NOT_SET=(
  # They need provider ssh, which the scenario ssh-hosts runs.
  machines.ssh.{user,port,knownHostsFile} 'pools.NAME.hosts[].sshAddress'
  # The lab has no Flatcar; and the file for Hetzner has these on, since off they do nothing. The simulated world has all three.
  machines.hetzner.{flatcarSnapshot,placementGroups,ingressProxyProtocol}
  # What these do needs Flatcar's own programs. `boot-configs` checks the configs that they give.
  os.flatcar.{containerd,reprovision}
  # The lab cannot run the add-ons that take these, and `ingress` writes its own file. Unit tests hold them against the charts.
  addons.NAME.{expose,proxyProtocolFrom,acme,addresses,token,cloudConfig,image,ceph,folder}
  # They need a pod network that enforces NetworkPolicy, or cert-manager. render's tests have them.
  'auth.providers[].'{proxyNamespace,userHeader,groupHeader} auth.ingress.clusterIssuer
  # Off is what the scenario shows.
  machines.boot.podsReachMetadata
  # The scenario `projects` turns it off by an edit, having shown it on.
  projects.serviceCertificates.enabled
  # It needs a name server for the bucket's host name.
  backup.s3.bucketInHost
  # The only other choice is XFS, which the lab's kernel lacks.
  'os.disks[].filesystem' 'pools.NAME.disks[].filesystem' 'pools.NAME.hosts[].disks[].filesystem'
  'pools.NAME.volumes[].filesystem'
)

mkdir -p "$WORK/keys"
cd "$WORK/keys" || exit
slipway schema >schema.json
for file in "$ROOT"/tests/lab/clusters/*.yaml; do
  name=$(basename "$file" .yaml)
  # The scenario `bundle` knows these only once its servers run.
  cluster_file "$name" | sed -E "s/@(downloads|registry)@/127.0.0.1:5000/g; s/@digest@/sha256:$(printf '%064d' 0)/" >"$name.yaml"
  slipway validate -f "$name.yaml" >&2
  # kubectl turns any YAML that has a kind into JSON.
  { echo 'kind: File' && cat "$name.yaml"; } | "$KUBECTL" patch --kubeconfig /dev/null --local -f - --type merge -p '{}' -o json
done >files.json

jq -r --slurpfile files files.json -f "$ROOT/tests/lab/fixtures/unset-keys.jq" schema.json >unset-keys
expect_equal "keys that no file sets" "$(jq -Rr '. as $key | first($ARGS.positional[] | select(. as $excused |
  $key + "." | startswith($excused + "."))) // $key' --args "${NOT_SET[@]}" <unset-keys | sort -u)" \
  "$(printf '%s\n' "${NOT_SET[@]}" | sort)"
