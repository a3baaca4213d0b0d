#include "import/terraform/parts.h"

#include <algorithm>

#include "base/percent.h"
#include "import/secrecy.h"

namespace slipway::imports::terraform {
namespace {

// Far more than any control plane has.
constexpr std::int64_t kMostCountedHosts = 100;

}  // namespace

void FillKubernetesDefaults(Conversion& conversion) {
  conversion.Fill("network.nodePrefix", 24);
  conversion.Fill("network.dnsDomain", "cluster.local");
  conversion.Fill("apiServer.port", 6443);
  conversion.Fill("apiServer.etcdPrefix", "/registry");
}

void MapKubernetesVersion(const Argument& argument, std::string_view version) {
  if (version.starts_with('v')) version.remove_prefix(1);
  if (!version.empty()) argument.To("kubernetes.version", version.substr(0, version.find_first_of("-_+")));
}

doc::Value HostAt(const std::string& name, doc::Value address) {
  if (address.is_null()) address = Gap("the address of " + name);
  return doc::Object({{"name", name}, {"address", std::move(address)}});
}

void MapHostCount(Conversion& conversion, const Argument& count, std::string_view pool,
                  std::string_view prefix) {
  const std::string key = fmt::format("pools.{}.hosts", pool);
  const std::int64_t size = count.value().integer();
  if (size < 1 || size > kMostCountedHosts) {
    count.Unsupported(fmt::format("it is not from 1 to {}", kMostCountedHosts));
    return conversion.Fill(key, Gap("a list of hosts, each with a name and an address"));
  }
  doc::Value hosts;
  for (std::int64_t number = 1; number <= size; ++number)
    hosts.Append(HostAt(fmt::format("{}-{}", prefix, number)));
  conversion.Fill(key, std::move(hosts));
  count.Used(key);
}

void MapMirror(Conversion& conversion, const Argument& url, std::string_view registry) {
  if (!url.has_text()) return url.Obsolete("it is empty");
  std::string plain = url.text();
  const size_t scheme = plain.find("://");
  const size_t start = scheme == std::string::npos ? 0 : scheme + 3;
  if (const size_t at = plain.rfind('@'); at != std::string::npos && at >= start) {
    const std::string login = plain.substr(start, at - start);
    plain.erase(start, at + 1 - start);
    const std::string host = plain.substr(start, plain.find('/', start) - start);
    // With no password beside it, the name is a token.
    const size_t colon = login.find(':');
    doc::Value user = colon == std::string::npos ? Gap("the user at " + host)
                                                 : doc::Value(PercentDecode(login.substr(0, colon)));
    const std::string variable = VariableFor(host + "_PASSWORD");
    const auto& logins = conversion.Get("containerd.credentials").list();
    if (std::ranges::none_of(logins, [&](const doc::Value& other) { return other["host"].text() == host; })) {
      url.ToItem(
          "containerd.credentials",
          doc::Object({{"host", host}, {"username", std::move(user)}, {"password", SecretFrom(variable)}}),
          fmt::format("set {} to the password that is in the URL", variable));
    }
  }
  if (plain.find('?') != std::string::npos) return url.Unsupported("the URL of a mirror can have no query");
  url.ToItem("containerd.mirrors", doc::Object({{"registry", registry}, {"url", plain}}));
}

std::optional<std::string> MapCloudProvider(Conversion& conversion, const Argument& provider,
                                            std::string_view cloud) {
  constexpr std::string_view kKey = "kubernetes.cloudProvider";
  if (provider.unreadable())
    conversion.Fill(kKey, Gap("external if the cluster has a cloud controller, or else none"));
  if (!provider.has_text()) return std::nullopt;
  if (cloud != "aws" && cloud != "gce") {
    provider.To(kKey, "external", "nodes take no pods until you install the cloud's controller");
    return std::nullopt;
  }
  std::string addon = cloud == "aws" ? "addons.awsCcm" : "addons.gcpCcm";
  provider.To(kKey, "external");
  provider.To(addon + ".enabled", true);
  return addon;
}

}  // namespace slipway::imports::terraform
