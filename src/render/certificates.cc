#include "render/certificates.h"

#include <array>

#include "base/text.h"
#include "model/projects.h"

namespace slipway::render {
namespace {

using model::Ca;

enum class Usage { kServer, kClient, kBoth };
enum class Names { kNone, kLoopback, kHost, kHostAndLoopback, kApi };

struct Row {
  std::string_view name;
  Ca issuer;
  std::string_view common_name;  // If it ends in a colon, the host's name follows.
  std::string_view group;
  Usage usage;
  Names names;
};

// clang-format off
constexpr std::array kLeaves{
    // etcd's JSON gateway dials etcd with the serving certificate, and a peer both dials and accepts.
    Row{"etcd-server",           Ca::kEtcd,       "etcd:",                          "",                  Usage::kBoth,   Names::kHostAndLoopback},
    Row{"etcd-peer",             Ca::kEtcd,       "etcd-peer:",                     "",                  Usage::kBoth,   Names::kHost},
    Row{model::kAgentEtcdLeaf,   Ca::kEtcd,       "slipway:agent:",                 "",                  Usage::kClient, Names::kNone},
    Row{model::kBackupEtcdLeaf,  Ca::kEtcd,       "slipway:backup:",                "",                  Usage::kClient, Names::kNone},
    Row{"api-etcd-client",       Ca::kEtcd,       "kube-apiserver:",                "",                  Usage::kClient, Names::kNone},
    Row{"api-server",            Ca::kKubernetes, "kube-apiserver",                 "",                  Usage::kServer, Names::kApi},
    Row{"api-kubelet-client",    Ca::kKubernetes, "kube-apiserver:",                kKubeletClientGroup, Usage::kClient, Names::kNone},
    Row{"front-proxy-client",    Ca::kFrontProxy, kFrontProxyUser,                  "",                  Usage::kClient, Names::kNone},
    // It makes the first RBAC objects, so it cannot depend on them.
    Row{model::kAgentApiLeaf,    Ca::kKubernetes, "slipway:agent:",                 "system:masters",    Usage::kClient, Names::kNone},
    Row{"controller-manager",    Ca::kKubernetes, "system:kube-controller-manager", "",                  Usage::kBoth,   Names::kLoopback},
    Row{"scheduler",             Ca::kKubernetes, "system:kube-scheduler",          "",                  Usage::kBoth,   Names::kLoopback},
    Row{"kubelet-client",        Ca::kKubernetes, "system:node:",                   "system:nodes",      Usage::kClient, Names::kNone},
    Row{"kubelet-server",        Ca::kKubernetes, "system:node:",                   "system:nodes",      Usage::kServer, Names::kHost},
    Row{"kube-proxy",            Ca::kKubernetes, "system:kube-proxy",              "",                  Usage::kClient, Names::kNone},
    Row{"network",               Ca::kKubernetes, "slipway:network:",               kNetworkGroup,       Usage::kClient, Names::kNone},
    Row{"projects",              Ca::kKubernetes, "slipway:projects:",              model::kProjectsGroup, Usage::kBoth, Names::kLoopback},
};
// clang-format on

void AddName(model::Leaf& leaf, const std::string& name) {
  if (const auto address = IpAddress::Parse(name); address.ok()) {
    if (!Contains(leaf.addresses, *address)) leaf.addresses.push_back(*address);
  } else if (!Contains(leaf.dns_names, name)) {
    leaf.dns_names.push_back(name);
  }
}

std::vector<std::string> ApiNames(Builder& builder) {
  std::vector<std::string> names{"kubernetes", "kubernetes.default", "kubernetes.default.svc",
                                 "kubernetes.default.svc." + builder.Get(spec::kNetworkDnsDomain)};
  for (const IpRange& services : builder.Get(spec::kNetworkServices))
    names.push_back(services.At(1)->ToString());
  if (const auto endpoint = spec::ApiEndpoint(builder.reader())) names.push_back(endpoint->host);
  if (const auto floating = builder.Get(spec::kApiServerVirtualAddress))
    names.push_back(floating->ToString());
  if (const auto external = builder.Get(spec::kApiServerExternalHostname)) names.push_back(*external);
  for (const std::string& name : builder.Get(spec::kApiServerNames)) names.push_back(name);
  if (const std::optional<model::Cloud>& cloud = builder.cluster().layout.cloud) {
    builder.Get(spec::kHetznerApiBalancers);
    for (const auto& [key, balancer] : cloud->balancers) {
      if (!balancer.for_api) continue;
      names.push_back(balancer.address.ToString());
      if (!balancer.is_public) continue;
      for (const IpAddress& address : balancer.public_addresses) names.push_back(address.ToString());
      if (!balancer.reverse_name.empty()) names.push_back(balancer.reverse_name);
    }
  }
  if (std::string name = model::EpochName(builder.cluster().layout.epoch); !name.empty())
    names.push_back(std::move(name));
  return names;
}

}  // namespace

model::Leaf DescribeLeaf(std::string_view name, Builder& builder) {
  const Row& row = kLeaves.at(std::ranges::find(kLeaves, name, &Row::name) - kLeaves.begin());
  const model::Host& host = builder.host();
  model::Leaf leaf{
      .name = std::string(name),
      .issuer = row.issuer,
      .common_name = std::string(row.common_name) + (row.common_name.ends_with(':') ? host.name : ""),
      .server = row.usage != Usage::kClient,
      .client = row.usage != Usage::kServer};
  if (!row.group.empty()) leaf.groups.emplace_back(row.group);
  if (row.names != Names::kNone && row.names != Names::kLoopback) {
    AddName(leaf, host.name);
    for (const IpAddress& address : host.addresses) AddName(leaf, address.ToString());
  }
  if (row.names != Names::kNone && row.names != Names::kHost) {
    for (const char* loopback : {"localhost", "127.0.0.1", "::1"}) AddName(leaf, loopback);
  }
  if (row.names == Names::kApi) {
    for (const std::string& api_name : ApiNames(builder)) AddName(leaf, api_name);
  }
  return leaf;
}

}  // namespace slipway::render
