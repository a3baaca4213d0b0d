#include "base/files.h"
#include "base/text.h"
#include "model/traits.h"
#include "render/api_server_parts.h"
#include "render/components.h"
#include "render/outbound_proxy.h"
#include "render/static_pod.h"
#include "spec/rules.h"

namespace slipway::render {
namespace {

using model::Ca;

constexpr Duration kWatchGrace = 5s;
constexpr Duration kUsualRequestTimeout = 60s;

model::File EncryptionConfig(bool adopted) {
  const std::string head = R"(apiVersion: apiserver.config.k8s.io/v1
kind: EncryptionConfiguration
resources:
  - resources: [secrets]
    providers:)";
  model::File file{.path = "encryption.yaml",
                   .content = {{.text = head + (adopted ? " " : "\n      - secretbox:\n          keys: ")},
                               {.reference = std::string(adopted ? model::kEncryptionProvidersValue
                                                                 : model::kEncryptionKeysValue)},
                               {.text = "\n"}},
                   .mode = 0600};
  if (adopted) file.Append({{.reference = std::string(model::kOtherEncryptionValue)}});
  return file;
}

void AddPair(Flags& flags, const std::string& certificate_flag, const std::string& key_flag,
             const std::string& leaf) {
  flags[certificate_flag] = model::CertificatePath(leaf);
  flags[key_flag] = model::KeyPath(leaf);
}

// Whenever etcd has a quorum, it includes one of any majority. More would only cost: a server opens about a
// hundred connections to each, and must restart when its list changes.
std::vector<const model::Host*> MembersToDial(const Builder& builder) {
  constexpr size_t kFewest = 3;
  // One of kubeadm's members fails the calls that are under way when it stops.
  if (builder.cluster().layout.beside_kubeadm && builder.host().Has(model::Role::kEtcd))
    return {&builder.host()};
  std::vector<const model::Host*> members = builder.cluster().etcd_hosts;
  const size_t count = std::min(members.size(), std::max(kFewest, model::MajorityOf(members.size())));
  // Its own host's member takes the last place, if it has none before.
  const auto own = std::ranges::find(members, &builder.host());
  if (own != members.end() && static_cast<size_t>(own - members.begin()) >= count) members[count - 1] = *own;
  members.resize(count);
  return members;
}

void AddEtcd(Builder& builder, Flags& flags) {
  std::vector<std::string> urls;
  const std::vector<HostPort> external = ExternalEtcdMembers(builder.reader());
  const auto members =
      external.empty() ? builder.AddressesOf(MembersToDial(builder), model::kEtcdClientPort) : external;
  urls.reserve(members.size());
  for (const HostPort& member : members) urls.push_back(member.Url());
  flags["etcd-servers"] = Join(urls, ",");
  if (external.empty()) {
    flags["etcd-cafile"] = builder.AddTrust(Ca::kEtcd);
    AddPair(flags, "etcd-certfile", "etcd-keyfile", builder.AddLeaf("api-etcd-client"));
    return;
  }
  builder.component().traits.emplace(model::kExternalEtcdTrait, Join(urls, " "));
  flags["etcd-cafile"] =
      builder.AddContent("etcd-ca.crt", spec::kEtcdExternalCa, builder.Get(spec::kEtcdExternalCa));
  if (const auto certificate = builder.Get(spec::kEtcdExternalCertificate)) {
    flags["etcd-certfile"] =
        builder.AddContent("etcd-client.crt", spec::kEtcdExternalCertificate, *certificate);
    flags["etcd-keyfile"] =
        builder.AddContent("etcd-client.key", spec::kEtcdExternalKey, *builder.Get(spec::kEtcdExternalKey));
  }
}

void AddNamedCertificates(Builder& builder, ApiServerFlags& api) {
  const std::string key(spec::kApiServerNamedCertificates.path);
  std::set<std::string> arguments;
  for (const doc::Value& named : builder.Get(spec::kApiServerNamedCertificates)) {
    const std::vector<std::string> names = spec::MemberOf(named, spec::kNamedCertificateNames);
    // The server reads both again when they change.
    const auto add = [&](const auto& member, const std::string& ending) {
      const std::string file = Join(Split(names.front(), '*'), "_") + ending;
      return builder.AddFile(
          {"named/" + file, {builder.Give(key, file, member, spec::MemberOf(named, member))}, 0600, false});
    };
    const std::string chain = add(spec::kNamedCertificateChain, ".crt");
    arguments.insert(
        fmt::format("{},{}:{}", chain, add(spec::kNamedCertificateKey, ".key"), Join(names, ",")));
  }
  if (!arguments.empty()) api.lists["tls-sni-cert-key"] = {arguments.begin(), arguments.end()};
}

// Returns where the host itself reaches the server.
model::Endpoint AddListener(Builder& builder, ApiServerFlags& api) {
  const model::Host& host = builder.host();
  model::Endpoint local = model::LocalApiServer(builder.Get(spec::kApiServerPort));
  std::string address =
      builder.Get(spec::kApiServerBindAddress)
          .value_or(std::ranges::any_of(host.addresses, &IpAddress::is_v6) ? "::" : "0.0.0.0");
  if (address == "host") local.address.host = address = host.addresses.at(0).ToString();
  api.flags["bind-address"] = address;
  api.flags["tls-min-version"] =
      builder.Get(spec::kApiServerTlsMinVersion) == "1.3" ? "VersionTLS13" : "VersionTLS12";
  AddPair(api.flags, "tls-cert-file", "tls-private-key-file", builder.AddLeaf("api-server"));
  builder.AddTlsPort("api-server", local.address);
  AddNamedCertificates(builder, api);
  return local;
}

// etcd, kubelets and pods are all dialled by address.
std::vector<std::string> ReachedDirectly(Builder& builder) {
  std::vector<std::string> direct{"0.0.0.0/0", "::/0"};
  for (const HostPort& member : ExternalEtcdMembers(builder.reader())) direct.push_back(member.host);
  return direct;
}

}  // namespace

std::vector<HostPort> ExternalEtcdMembers(spec::Reader& reader) {
  std::vector<HostPort> members;
  for (const std::string& url : reader.Get(spec::kEtcdExternalEndpoints))
    members.push_back(spec::PlainUrl::Parse(url)->server);
  return members;
}

void DescribeApiServer(Builder& builder) {
  const Layout& layout = builder.cluster().layout;
  ApiServerFlags api{
      .flags = {
          {"advertise-address", builder.host().addresses.at(0).ToString()},
          {"allow-privileged", "true"},
          {"profiling", "false"},
          {"encryption-provider-config", builder.AddFile(EncryptionConfig(layout.adoption.has_value()))},
          {"kubelet-certificate-authority", builder.AddTrust(Ca::kKubernetes)},
          {"kubelet-preferred-address-types", "InternalIP"},
          {"service-cluster-ip-range", Join(Spelt(builder.Get(spec::kNetworkServices)), ",")},
          {"shutdown-send-retry-after", "true"},
          {"shutdown-watch-termination-grace-period", FormatDuration(kWatchGrace)},
      }};
  // kubeadm's kubelets sign their own certificates.
  if (layout.beside_kubeadm) api.flags.erase("kubelet-certificate-authority");
  // The server takes one or the other.
  if (!builder.Get(spec::kApiServerExtraArgs).contains("authorization-config"))
    api.flags["authorization-mode"] = "Node,RBAC";
  const model::Endpoint local = AddListener(builder, api);
  AddEtcd(builder, api.flags);
  AddPair(api.flags, "kubelet-client-certificate", "kubelet-client-key",
          builder.AddLeaf("api-kubelet-client"));
  AddPair(api.flags, "proxy-client-cert-file", "proxy-client-key-file",
          builder.AddLeaf("front-proxy-client"));
  builder.AddLeaf(model::kAgentApiLeaf);
  builder.AddFeatureGates(api.flags);
  for (const auto add :
       {AddAuthentication, AddServiceAccounts, AddAggregation, AddAudit, AddAdmission, AddCors})
    add(builder, api);

  Server server{.release = "kubernetes",
                .run_as = spec::kApiServerRunAs,
                .unit = {.description = "Kubernetes API server",
                         .command = builder.Command(std::string(model::kApiServer), api.flags,
                                                    builder.Get(spec::kApiServerExtraArgs), api.lists),
                         .after = {"etcd.service"},
                         .service_lines = {"OOMScoreAdjust=-998"}},
                .stop_timeout = builder.Get(spec::kApiServerShutdownDelay) + kWatchGrace +
                                builder.Get(spec::kApiServerRequestTimeout).value_or(kUsualRequestTimeout) +
                                10s};
  if (const auto log = builder.Get(spec::kApiServerAuditLogPath))
    server.written_folders.push_back(ParentOf(*log));
  server.unit.data_folders = server.written_folders;
  AddProxyEnvironment(builder, server.unit, ReachedDirectly(builder));
  AddServer(builder, std::move(server), {.path = "/readyz", .endpoint = local}, {local.address.port});
}

}  // namespace slipway::render
