#include "render/builder.h"

#include "base/text.h"
#include "crypto/digest.h"
#include "doc/codec.h"
#include "doc/yaml.h"
#include "model/daemon_config.h"
#include "render/certificates.h"

namespace slipway::render {
namespace {

static_assert(spec::kLocalProxyPort == model::kApiProxyPort);

std::string ShortDigest(std::string_view text) { return crypto::Sha256(text).substr(0, 12); }

}  // namespace

Cluster::Cluster(const spec::Spec& cluster_spec, const Layout& cluster_layout)
    : spec(cluster_spec),
      layout(cluster_layout),
      release(ReleaseFor(Version::Parse(layout.catalog.versions.at("kubernetes")).ValueOr({}))) {
  for (const auto& [name, host] : layout.hosts) {
    if (host.Has(model::Role::kEtcd)) etcd_hosts.push_back(&host);
    if (host.Has(model::Role::kControlPlane)) control_hosts.push_back(&host);
    has_workers |= host.Has(model::Role::kWorker);
  }
}

std::string Cluster::Image(std::string_view component, std::string_view upstream) const {
  const auto archive = std::ranges::find(layout.catalog.artifacts, component, &model::Artifact::component);
  return archive == layout.catalog.artifacts.end() ? std::string(upstream) : archive->image;
}

std::map<std::string, std::string> SettingDigests(const spec::Reader& reader) {
  std::map<std::string, std::string> digests;
  for (const auto& [key, value] : reader.reads()) digests[key] = ShortDigest(value);
  return digests;
}

std::string ConfigPath(std::string_view name) { return model::In(model::kConfigFolder, name); }

model::Probe LocalProbe(int port, std::string path, std::optional<model::Ca> trust) {
  return {.path = std::move(path), .endpoint = model::Endpoint{{"127.0.0.1", port}, trust}};
}

Builder::Builder(const Cluster& cluster, const model::Host& host, std::string_view name)
    : cluster_(cluster),
      host_(host),
      reader_(cluster.spec, host.pool),
      component_{.name = std::string(name)} {}

std::string Builder::OwnPath(std::string_view name) const {
  return ConfigPath(model::In(component_.name, name));
}

std::vector<HostPort> Builder::AddressesOf(const std::vector<const model::Host*>& hosts, int port) {
  std::vector<HostPort> addresses;
  std::string& digest = component_.settings["pools"];
  for (const model::Host* other : hosts) {
    addresses.push_back(other->At(port));
    digest += addresses.back().host + " ";
  }
  digest = ShortDigest(digest);
  return addresses;
}

std::string Builder::AddProgram(std::string_view release, std::string_view name, Reading reading,
                                std::string_view folder) {
  const model::Catalog& catalog = cluster_.layout.catalog;
  model::Artifact artifact{.component = std::string(release), .arch = host_.arch, .name = std::string(name)};
  if (catalog.versions.contains(artifact.component))
    artifact.version = catalog.versions.at(artifact.component);
  if (const model::Artifact* known = catalog.Find(release, host_.arch, name)) artifact = *known;
  if (const std::string_view key = VersionKey(release); !key.empty()) {
    component_.settings[std::string(key)] = ShortDigest(artifact.version);
  }
  component_.binaries.push_back({model::In(folder, name), artifact, reading == kAtStart});
  return component_.binaries.back().path;
}

std::string Builder::AddFile(model::File file) {
  if (!file.path.starts_with('/')) file.path = OwnPath(file.path);
  if (std::ranges::count(component_.files, file.path, &model::File::path) == 0)
    component_.files.push_back(file);
  return file.path;
}

std::string Builder::AddFile(std::string path, std::string text, Reading reading) {
  return AddFile(
      {.path = std::move(path), .content = {{.text = std::move(text)}}, .restarts = reading == kAtStart});
}

std::string Builder::AddValue(std::string_view name, std::string_view value, int mode) {
  return AddFile({.path = std::string(name), .content = {{.reference = std::string(value)}}, .mode = mode});
}

std::string Builder::AddTrust(model::Ca ca) {
  return AddValue(fmt::format("{}-ca.crt", doc::NameOf(ca)), TrustValue(ca), 0644);
}

std::string Builder::AddKubeconfig(const std::string& leaf) {
  // Paths and not embedded data, so that a renewed certificate is picked up.
  const doc::Value cluster = doc::Object({{"server", HostPort{"127.0.0.1", model::kApiProxyPort}.Url()},
                                          {"certificate-authority", AddTrust(model::Ca::kKubernetes)}});
  const doc::Value user = doc::Object(
      {{"client-certificate", model::CertificatePath(leaf)}, {"client-key", model::KeyPath(leaf)}});
  return AddFile("kubeconfig", doc::ToYaml(Kubeconfig("local", leaf, cluster, user)));
}

doc::Value Builder::Configured(doc::Value ours, const spec::Setting<spec::Config>& config) {
  for (const doc::Value& overlay : {reader_.ConfigFields(component_.name), Get(config)}) {
    if (overlay.is_map()) doc::Merge(ours, overlay);
  }
  return ours;
}

std::string Builder::AddLeaf(std::string_view name) {
  component_.leaves.push_back(DescribeLeaf(name, *this));
  return std::string(name);
}

std::vector<std::string> Builder::Command(std::string program, const Flags& ours,
                                          const spec::ExtraArgs& extra) {
  spec::ExtraArgs flags = extra;
  for (const Flags& layer : {reader_.Flags(component_.name), ours}) {
    for (const auto& [name, value] : layer) flags.emplace(name, std::vector{value});
  }
  std::vector<std::string> command{std::move(program)};
  for (const auto& [name, values] : flags) {
    for (const std::string& value : values) command.push_back(fmt::format("--{}={}", name, value));
  }
  return command;
}

void Builder::AddFeatureGates(Flags& flags) {
  std::vector<std::string> gates;
  for (const auto& [name, on] : Get(spec::kKubernetesFeatureGates))
    gates.push_back(fmt::format("{}={}", name, on));
  if (!gates.empty()) flags["feature-gates"] = Join(gates, ",");
}

void Builder::AddService(const Unit& unit, model::Probe health, std::vector<int> ports) {
  AddFile(model::In(model::kUnitFolder, component_.unit()), UnitText(unit));
  component_.service = {std::move(health), std::move(ports)};
}

model::Component Builder::Finish() {
  component_.settings.merge(SettingDigests(reader_));
  return std::move(component_);
}

}  // namespace slipway::render
