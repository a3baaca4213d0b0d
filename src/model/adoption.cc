#include "model/adoption.h"

#include "base/text.h"
#include "crypto/certificate.h"
#include "crypto/digest.h"

namespace slipway::model {

std::string InheritedHost::RuntimeFolder() const {
  return runtime.contains("root") ? runtime.at("root") : "/var/lib/containerd";
}

EtcdView InheritedCluster::Etcd() const {
  EtcdView view{.cluster_id = etcd_cluster_id, .leader_id = etcd_leader_id};
  for (const doc::Value& member : etcd_members.list()) view.members.push_back(EtcdMember::From(member));
  return view;
}

const InheritedHost* Inheritance::FirstServer() const {
  for (const auto& [name, host] : hosts) {
    if (host.Find(kApiServer) != nullptr) return &host;
  }
  return nullptr;
}

std::string AdoptionId(std::string_view ca_pem) {
  const auto ca = crypto::Certificate::FromPem(ca_pem);
  return ca.ok() ? crypto::Sha256("adopted " + ca->public_key().ToDer()).substr(0, 20) : "";
}

std::optional<Version> VersionIn(std::string_view text) {
  text.remove_prefix(std::min(text.size(), text.find_first_of("0123456789")));
  const Result<Version> version = Version::Parse(text.substr(0, text.find_first_not_of("0123456789.")));
  return version.ok() ? std::optional(*version) : std::nullopt;
}

std::vector<IpAddress> AddressesOf(const doc::Value& node, std::string_view type) {
  std::vector<IpAddress> addresses;
  for (const doc::Value& entry : node["status"]["addresses"].list()) {
    const auto address = IpAddress::Parse(entry["address"].text());
    if (entry["type"].text() != type || !address.ok()) continue;
    if (std::ranges::count(addresses, address->family(), &IpAddress::family) == 0)
      addresses.push_back(*address);
  }
  return addresses;
}

std::vector<IpRange> PodRangesOf(const doc::Value& node) {
  std::vector<IpRange> ranges;
  for (const std::string& text : node["spec"]["podCIDRs"].texts()) {
    if (const auto range = IpRange::Parse(text); range.ok()) ranges.push_back(*range);
  }
  return ranges;
}

bool IsTakenOver(const Host& host, const HostReport& report) {
  if (!host.is_node() && !host.Has(Role::kEtcd)) return true;
  const ComponentReport* last = report.Find(host.is_node() ? kKubelet : kEtcd);
  return last != nullptr && last->settled;
}

}  // namespace slipway::model
