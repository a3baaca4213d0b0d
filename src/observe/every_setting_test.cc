// Every declared setting, set to its example: the output must change, and the plan must cost what is
// declared.
#include <gmock/gmock.h>

#include "base/text.h"
#include "doc/codec.h"
#include "doc/yaml.h"
#include "machines/provider.h"
#include "observe/desire.h"
#include "plan/plan.h"
#include "render/render.h"
#include "spec/addon_options.h"
#include "spec/addons.h"
#include "spec/catalog.h"
#include "spec/load.h"
#include "support/testing.h"

namespace slipway::observe {
namespace {

using testing::Must;

constexpr std::string_view kBase = R"(
apiVersion: slipway/v1
name: test
machines: {provider: ssh}
pools:
  control:
    roles: [control-plane, etcd]
    hosts:
      - {name: control-1, address: 192.168.77.11}
      - {name: control-2, address: 192.168.77.12}
      - {name: control-3, address: 192.168.77.13}
  workers:
    roles: [worker]
    hosts: [{name: worker-1, address: 192.168.77.21}, {name: worker-2, address: 192.168.77.22}]
)";
constexpr std::string_view kCounted =
    "{machines: null, pools: {control: {hosts: null, count: 3}, workers: {hosts: null, count: 2}}}";
constexpr std::string_view kOnHetzner =
    "{machines: {provider: hetzner, hetzner: {sshKeys: mine}}, network: {pods: 10.10.0.0/15}, pools: "
    "{control: {hosts: null, count: 3, type: cpx22, locations: nbg1}, "
    "workers: {hosts: [{name: worker-1}, {name: worker-2}], type: cpx22, locations: nbg1}}}";
constexpr std::string_view kBooting = "machines: {provider: boot}";
constexpr std::string_view kOpenPool =
    "{machines: {provider: boot}, pools: {workers: {hosts: null, maxCount: 7}}}";
constexpr std::string_view kWithChart =
    "addons: {own: {chart: other, repository: 'https://charts.example.com', version: 1.0.0}}";
constexpr std::string_view kWithDex =
    "auth: {issuer: 'https://other.example.com', providers: [{name: other, type: github, clientId: other, "
    "clientSecret: {env: OTHER}, url: 'https://other.example.com'}]}";
constexpr std::string_view kWithLdap =
    "auth: {providers: [{name: other, type: ldap, url: 'ldaps://other.example.com', userBase: dc=other, "
    "groupBase: dc=other, bindUser: cn=other, bindPassword: {env: OTHER}}]}";
constexpr std::string_view kWithOpenId =
    "auth: {providers: [{name: other, type: openId, url: 'https://other.example.com', clientId: other, "
    "clientSecret: {env: OTHER}}]}";
constexpr std::string_view kWithGoogle =
    "auth: {providers: [{name: other, type: google, clientId: other, clientSecret: {env: OTHER}}]}";
constexpr std::string_view kWithHeader =
    "{network: {plugin: none}, auth: {providers: [{name: other, type: requestHeader, proxyNamespace: "
    "other}]}}";
constexpr std::string_view kWithOwnCertificate =
    "auth: {ingress: {certificate: {file: b.crt}, key: {file: b.key}}}";

// What the file must say beforehand, for the settings whose paths start so. It is merged into the base.
constexpr auto kGrounds = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"id", "id: another-cluster"},
    {"allowUnknown", "{allowUnknown: [a-new-flag, event-ttl], apiServer: {extraArgs: {event-ttl: 2h}}}"},
    {"machines.provider", "machines: null"},
    {"machines.local", kCounted},
    {"pools.NAME.count", kCounted},
    {"machines.hetzner", kOnHetzner},
    {"machines.hetzner.network.subnets.ingress",
     "machines: {hetzner: {ingressLoadBalancers: [{name: a, location: nbg1}]}}"},
    {"machines.hetzner.network.zone", "machines: {hetzner: {network: {zone: us-east}}}"},
    {"pools.NAME.type", kOnHetzner},
    {"pools.NAME.locations", kOnHetzner},
    {"pools.NAME.publicAddress", kOnHetzner},
    {"pools.NAME.volumes", kOnHetzner},
    {"pools.NAME.hosts[].type", kOnHetzner},
    {"pools.NAME.hosts[].location", kOnHetzner},
    {"machines.boot", kBooting},
    {"pools.NAME.maxCount", kOpenPool},
    {"pools.NAME.allowedRanges", kOpenPool},
    {"pools.NAME.tokenGeneration", kOpenPool},
    {"os.flatcar.staggerEtcd", "os: {flatcar: {locksmithd: enabled}}"},
    {"os.flatcar.reprovision",
     "{machines: {provider: boot}, pools: {control: {roles: control-plane}, "
     "ca: {roles: [ca, etcd], hosts: [{name: ca-1, address: 192.168.77.5}], os: {flatcar: {reprovision: "
     "false}}}}}"},
    {"network.nodePrefixV6", kCounted},
    {"network.nodePrefixV6",
     "{machines: {local: {network: 'fd00::/64'}}, network: {pods: 'fd00:1::/56', services: 'fd00:2::/112'}}"},
    {"artifacts.imagePullPolicy", "scheduler: {runAs: pod}"},
    {"apiServer.serviceAccount.issuer",
     "apiServer: {serviceAccount: {acceptedIssuers: 'https://id.example.com'}}"},
    {"apiServer.audit.webhook", "apiServer: {audit: {webhook: {url: 'https://other.example.com'}}}"},
    {"access", "{machines: {ssh: {user: admin}}}"},
    {"pki.ca.certificate", "pki: {ca: {certificate: {file: b.crt}, key: {file: b.key}}}"},
    {"pki.ca.key", "pki: {ca: {certificate: {file: b.crt}, key: {file: b.key}}}"},
    {"pki.signer", "pools: {ca: {roles: ca, hosts: [{name: ca-1, address: 192.168.77.5}]}}"},
    {"pki.cfssl",
     "pki: {ca: {certificate: {file: b.crt}}, cfssl: {url: 'http://192.0.2.9', authKey: {env: OTHER}}}"},
    {"pki.cfssl.serverCa", "pki: {cfssl: {url: 'https://192.0.2.9', serverCa: {file: other.crt}}}"},
    {"backup.s3", "backup: {s3: {bucket: other, accessKey: {env: A}, secretKey: {env: B}}}"},
    {"artifacts.helmVersion", kWithChart},
    {"addons.NAME", kWithChart},
    {"addons.NAME.purge", "addons: {own: {enabled: false}}"},
    {"addons.NAME.needs", "addons: {reloader: true}"},
    {"addons.NAME.namespace",
     "addons: {own: {chart: null, repository: null, version: null, "
     "manifests: '{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}'}}"},
    {"addons.NAME.expose", "addons: {traefik: true}"},
    {"addons.NAME.proxyProtocolFrom", "addons: {traefik: true}"},
    {"addons.NAME.acme", "addons: {certManager: {enabled: true}}"},
    {"addons.NAME.addresses", "addons: {metallb: true}"},
    {"addons.NAME.token", "addons: {hcloudCsi: true}"},
    {"addons.NAME.cloudConfig",
     "{kubernetes: {cloudProvider: external}, addons: {awsCcm: {cloudConfig: other}}}"},
    {"addons.NAME.image", "{kubernetes: {cloudProvider: external}, addons: {gcpCcm: true}}"},
    {"addons.NAME.ceph",
     "addons: {cephRbd: {ceph: {clusterId: a, monitors: 'a:1', store: a, user: a, key: {env: A}}}}"},
    {"addons.NAME.folder", "addons: {localVolumes: true}"},
    {"auth.", kWithDex},
    {"auth.ingress.certificate", kWithOwnCertificate},
    {"auth.ingress.key", kWithOwnCertificate},
    {"auth.providers[].type", kWithGoogle},
    {"auth.providers[].allowedDomains", kWithGoogle},
    {"auth.providers[].bind", kWithLdap},
    {"auth.providers[].user", kWithLdap},
    {"auth.providers[].group", kWithLdap},
    {"auth.providers[].scopes", kWithOpenId},
    {"auth.providers[].usernameClaim", kWithOpenId},
    {"auth.providers[].groupsClaim", kWithOpenId},
    {"auth.providers[].proxyNamespace", kWithHeader},
    {"auth.providers[].userHeader", kWithHeader},
    {"auth.providers[].groupHeader", kWithHeader},
    {"auth.providers[].users", "auth: {providers: [{name: other, type: htpasswd, users: {file: other}}]}"},
    {"auth.providers[].domain",
     "auth: {providers: [{name: other, type: keystone, url: 'https://other.example.com', bindUser: other, "
     "bindPassword: {env: OTHER}}]}"},
    {"kubernetes.version", "kubernetes: {version: 1.33.4}"},
    {"etcd.version", "etcd: {version: 3.5.15}"},
    {"containerd.version", "containerd: {version: 2.0.5}"},
    {"pools.NAME.kubernetes.version",
     "{kubernetes: {version: 1.34.3}, pools: {workers: {kubernetes: {version: 1.32.3}}}}"},
    {"etcd.external",
     "{pools: {control: {roles: control-plane}}, etcd: {external: {endpoints: 'https://192.0.2.31:2379', "
     "ca: {file: a.crt}, certificate: {file: b.crt}, key: {file: b.key}}}}"},
});

// Sets the key to the example. In a list, that is a member of the first record, which comes from the list's
// own example.
void SetExample(doc::Value& parent, const std::string& parent_path, std::span<const std::string> key,
                const spec::Declaration& setting, bool keep) {
  const std::string name = key[0].substr(0, key[0].find('['));
  const std::string path = spec::JoinKey(parent_path, name);
  if (key.size() == 1) {
    if (!keep || parent[name].is_null()) parent.Set(name, Must(doc::ParseYaml(setting.example)));
  } else if (!key[0].ends_with("[]")) {
    SetExample(parent.Member(name), path, key.subspan(1), setting, keep);
  } else {
    doc::Value::List records =
        (parent[name].is_null() ? Must(doc::ParseYaml(spec::FindSetting(path)->example)) : parent[name])
            .list();
    // With `keep`, a member is left as the list's example has it.
    if (!keep || key.size() > 2) SetExample(records.at(0), path, key.subspan(1), setting, keep);
    parent.Set(name, records);
  }
}

void AddWhatItNeeds(doc::Value& file, const spec::Declaration& setting) {
  if (setting.needs.empty()) return;
  const spec::Declaration& needed = *spec::FindSetting(Words(setting.needs).at(0));
  if (needed.scope == spec::Scope::kPool) return;  // Its ground has it.
  SetExample(file, "", Split(needed.path, '.'), needed, true);
  if (needed.needs != setting.path) AddWhatItNeeds(file, needed);
}

spec::Spec Load(const doc::Value& file) {
  const spec::LoadResult loaded = spec::LoadText(doc::ToYaml(file));
  if (!loaded.spec) throw std::runtime_error(loaded.diagnostics.Format());
  return *loaded.spec;
}

// All that the hosts, the API and the record get, and all that the operator's side acts on.
std::string OutputOf(const spec::Spec& spec) {
  const model::Desired desired = Must(DesireOffline(spec, {}, {}));
  doc::Value output = doc::Array({doc::Encode(render::RenderedFiles(desired)), doc::Encode(desired.id),
                                  doc::Encode(desired.for_new_hosts), desired.drain_timeout.count(),
                                  desired.pause_after_first_pool.count(), spec.names().size(),
                                  doc::Encode(desired.pki), doc::Encode(desired.cloud), spec.secrets()});
  for (const auto& [name, host] : desired.hosts) {
    output.Append(doc::Array({doc::Encode(host.host), doc::Encode(host.labels), host.taints,
                              host.pace.hosts_at_once, host.pace.pause_after_first_host.count()}));
    for (const model::Component& component : host.components) output.Append(component.Digest());
  }
  output.Append(desired.purged);
  for (const model::Addon& addon : desired.addons)
    output.Append(doc::Array({addon.timeout.count(), addon.needs, doc::Encode(addon.secrets)}));
  const auto source = clients::OpenArtifactSource("", "");
  output.Append(desired.cloud ? machines::SshCommandFor(spec)
                              : machines::OpenProvider(spec, *source)->SshTo("host").command);
  output.Append(doc::Encode(spec::ArtifactsLocation(spec)));
  output.Append(CheckDigests(spec, {.artifacts = {{"kubernetes", "1.34.3", "amd64", "kubelet", "0"}}}).ok());
  return doc::ToJson(output);
}

model::Plan PlanBetween(const spec::Spec& from, const spec::Spec& to) {
  model::Observed observed = plan::AsIfApplied(
      Must(DesireOffline(from, {}, {})),
      from.Get(spec::kMachinesProvider) == "local" || from.Get(spec::kMachinesProvider) == "hetzner");
  const model::Desired desired = Must(DesireOffline(to, observed, {}));
  plan::AssumeNewHostsAreEmpty(desired, observed);
  return plan::MakePlan(desired, observed);
}

bool Blames(const model::Plan& plan, const std::string& key) {
  return std::ranges::any_of(plan.steps, [&](const model::Step& step) {
    return std::ranges::any_of(step.settings,
                               [&](const std::string& cause) { return key.starts_with(cause); });
  });
}

// `key` is the setting's own path, or that of a pool's override.
void CheckExample(const spec::Declaration& setting, const std::string& key) {
  SCOPED_TRACE(key);
  doc::Value before = Must(doc::ParseYaml(kBase));
  for (const auto& [start, ground] : kGrounds) {
    if (setting.path.starts_with(start)) doc::Merge(before, Must(doc::ParseYaml(ground)));
  }
  AddWhatItNeeds(before, setting);
  const std::vector<std::string> parts = Split(key, '.');
  if (Contains(key, '[') && !key.ends_with("hosts[].disks")) SetExample(before, "", parts, setting, true);
  doc::Value after = before;
  SetExample(after, "", parts, setting, false);

  EXPECT_NE(OutputOf(Load(before)), OutputOf(Load(after)));
  // Only what has been installed can be purged.
  if (&setting == &spec::kAddonPurge) before.Member("addons").Member("own").Erase("enabled");
  // What costs little to add may cost more to take away again.
  const model::Plan there = PlanBetween(Load(before), Load(after));
  const model::Plan back = PlanBetween(Load(after), Load(before));
  // A version may have no way back.
  const bool version = setting.type.item == spec::Type::Item::kVersion;
  EXPECT_EQ(doc::NameOf(version ? there.impact() : std::max(there.impact(), back.impact())),
            doc::NameOf(setting.impact))
      << doc::ToJson(there.ToValue());
  if (setting.impact == model::Impact::kNone) return;
  EXPECT_TRUE(Blames(there, key)) << doc::ToJson(there.ToValue());
  EXPECT_TRUE(Blames(back, key) || version) << doc::ToJson(back.ToValue());
}

TEST(EverySetting, ChangesTheOutputAndCostsWhatItDeclares) {
  for (const spec::Declaration* setting : spec::AllSettings()) {
    if (setting == &spec::kApiVersion) continue;  // It has only one value.
    std::string key(setting->path);
    if (setting->scope == spec::Scope::kPool) key = spec::PoolKey(*setting, "workers");
    const std::vector<std::string> takers = spec::AddonsTaking(*setting);
    if (key.starts_with("addons.NAME."))
      key = spec::AddonKey(*setting, takers.empty() ? "own" : takers.front());
    EXPECT_NO_THROW(CheckExample(*setting, key)) << setting->path;
  }
}

TEST(EverySetting, DoesTheSameAsAPoolsOverride) {
  for (const spec::Declaration* setting : spec::AllSettings()) {
    if (setting->scope != spec::Scope::kClusterOrPool) continue;
    EXPECT_NO_THROW(CheckExample(*setting, spec::PoolKey(*setting, "control"))) << setting->path;
  }
}

}  // namespace
}  // namespace slipway::observe
