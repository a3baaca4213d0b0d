#include <algorithm>

#include "base/text.h"
#include "import/listed_hosts.h"
#include "import/okd/parts.h"
#include "spec/rules.h"
#include "spec/spec.h"

namespace slipway::imports::okd {
namespace {

constexpr std::string_view kMasters = "pools.control.hosts";

bool IsAddress(const std::string& server) { return IpAddress::Parse(server).ok(); }

doc::Value Member(const std::string& server, std::string_view pool, size_t number) {
  const bool named = !IsAddress(server) && server != "localhost";
  return HostAt(named ? Lower(server) : fmt::format("{}-{}", pool, number), server);
}

std::vector<std::string> EtcdServers(Conversion& conversion, const InputKey& urls) {
  std::vector<std::string> servers;
  for (const std::string& text : urls.IsSet() ? urls.Texts() : std::vector<std::string>()) {
    if (const auto url = spec::PlainUrl::Parse(text)) {
      servers.push_back(url->server.host);
    } else {
      conversion.Unsupported(urls.source(), "it has something other than a URL without a login");
    }
  }
  return servers;
}

void MapStacked(Conversion& conversion, const InputKey& urls, const std::vector<std::string>& servers,
                const InputKey& address) {
  conversion.Fill("pools.control.roles", doc::Array({"control-plane", "etcd"}));
  for (size_t i = 0; i < servers.size(); ++i) {
    doc::Value host = Member(servers[i], "master", i + 1);
    if (host["address"].is_null() && address.IsSet()) {
      host.Set("address", servers.size() == 1 ? doc::Value(address.Text())
                                              : Gap(fmt::format("the address of {}; one master has {}",
                                                                host["name"].text(), address.Text())));
    }
    conversion.MapItem(urls.source(), kMasters, std::move(host));
  }
}

}  // namespace

void MapHosts(Conversion& conversion, const InputKey& master) {
  const InputKey urls = master["etcdClientInfo.urls"];
  const InputKey address = master["kubernetesMasterConfig.masterIP"];
  const InputKey count = master["kubernetesMasterConfig.masterCount"];
  const std::vector<std::string> servers = EtcdServers(conversion, urls);
  const std::int64_t usual = std::max<std::int64_t>(1, std::ssize(servers));
  const std::int64_t masters = ParseInteger(count.Text()).value_or(usual);
  const bool counts = masters >= 1 && masters <= spec::kMaxHosts;
  if (!counts) conversion.Unsupported(count.source(), "it is out of range");

  // Names tell nothing, and most clusters have etcd on their masters.
  const auto is_elsewhere = [&](const std::string& server) {
    return server != address.Text() && Member(server, "", 0)["address"].is_text();
  };
  if (masters == std::ssize(servers) && !(address.IsSet() && std::ranges::all_of(servers, is_elsewhere))) {
    MapStacked(conversion, urls, servers, address);
  } else {
    doc::Value hosts;
    for (std::int64_t i = 1; i <= (counts ? masters : 1); ++i)
      hosts.Append(HostAt(fmt::format("master-{}", i), i == 1 && address.IsSet() ? address.Text() : ""));
    conversion.Fill(kMasters, hosts);
    std::vector<std::string> apart = servers;
    // A master that is a member too cannot be in two pools.
    const bool shares = std::erase(apart, address.Text()) > 0 || apart.empty();
    conversion.Fill("pools.control.roles",
                    shares ? doc::Array({"control-plane", "etcd"}) : doc::Array({"control-plane"}));
    if (shares && !apart.empty())
      conversion.Unsupported(urls.source(), "only some members seem to be masters; check the pools");
    if (shares) ReportUsed(conversion, urls, "pools.control.roles");
    for (size_t i = 0; i < apart.size() && !shares; ++i)
      conversion.MapItem(urls.source(), "pools.etcd.hosts", Member(apart[i], "etcd", i + 1));
    if (!shares) conversion.Fill("pools.etcd.roles", doc::Array({"etcd"}));
  }
  ReportUsed(conversion, address, kMasters);
  ReportUsed(conversion, count, kMasters);

  if (const InputKey nodes = master["kubernetesMasterConfig.staticNodeNames"]; nodes.IsSet()) {
    size_t number = 0;
    for (const std::string& node : nodes.Texts())
      conversion.MapItem(nodes.source(), "pools.workers.hosts", Member(node, "worker", ++number));
    conversion.Fill("pools.workers.roles", doc::Array({"worker"}));
  }
  AddEmptyWorkers(conversion);
}

}  // namespace slipway::imports::okd
