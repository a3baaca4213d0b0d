// Hands out public and private addresses.
#include <set>

#include "hetzner/rules.h"

namespace slipway::fake::cloud {
namespace {

constexpr size_t kHostsInNetwork = 100;
constexpr size_t kNetworksOfServer = 3;
constexpr size_t kAliases = 5;

// The private addresses that a host could get.
class Pool {
 public:
  Pool(Project& project, const Network& network, const Host& joining, const Value& only_range)
      : taken_{network.gateway(), *IpAddress::Parse("172.31.1.1")} {
    size_t members = 0;
    for (const Host* host : project.Hosts()) {
      const Attachment* attachment = host->AttachmentTo(network.id);
      if (attachment == nullptr) continue;
      ++members;
      taken_.insert(attachment->ip);
      taken_.insert(attachment->aliases.begin(), attachment->aliases.end());
    }
    if (members >= kHostsInNetwork) throw OverLimit("network_members");
    for (const Subnet& subnet : network.subnets) {
      if (subnet.zone != joining.zone() || subnet.type == "vswitch") continue;
      if (only_range.is_null() || RangeIn(only_range, "ip_range") == subnet.range)
        ranges_.push_back(subnet.range);
    }
    if (ranges_.empty()) throw Unprocessable("no_subnet_available", "no subnet in the network zone fits");
  }

  IpAddress TakeLowest() {
    for (const IpRange& range : ranges_) {
      for (std::uint64_t index = 1; index < LastIndex(range); ++index) {
        if (taken_.insert(*range.At(index)).second) return *range.At(index);
      }
    }
    throw Unprocessable("no_subnet_available", "no subnet has a free address");
  }

  IpAddress Take(const IpAddress& address) {
    for (const IpRange& range : ranges_) {
      if (!range.Contains(address) || address == range.first() || address == range.At(LastIndex(range)))
        continue;
      if (taken_.insert(address).second) return address;
    }
    throw Unprocessable("ip_not_available", address.ToString() + " is not available");
  }

 private:
  static std::uint64_t LastIndex(const IpRange& range) { return range.CountBlocks(32) - 1; }

  std::set<IpAddress> taken_;
  std::vector<IpRange> ranges_;
};

}  // namespace

IpAddress AddressIn(const Value& text, std::string_view field) {
  const Result<IpAddress> address = IpAddress::Parse(text.text());
  if (!address.ok()) throw Invalid(field, address.error().message);
  return *address;
}

IpRange RangeIn(const Value& text, std::string_view field) {
  const Result<IpRange> range = IpRange::Parse(text.text());
  if (!range.ok()) throw Invalid(field, range.error().message);
  return *range;
}

IpAddress FreePublicIpv4(Project& project) {
  static const IpRange pool = *IpRange::Parse("198.51.100.0/24");
  std::set<std::optional<IpAddress>> taken;
  for (const Host* host : project.Hosts()) taken.insert(host->ipv4);
  for (std::uint64_t index = 10; index < 255; ++index) {
    if (!taken.contains(pool.At(index))) return *pool.At(index);
  }
  throw OverLimit("primary_ip_limit");
}

IpRange FreePublicIpv6(Project& project) {
  static const IpRange pool = *IpRange::Parse("2001:db8::/32");
  std::set<std::optional<IpRange>> taken;
  for (const Host* host : project.Hosts()) taken.insert(host->ipv6);
  std::uint64_t index = 1;
  while (taken.contains(pool.Block(64, index))) ++index;
  return *pool.Block(64, index);
}

Attachment PlanAttachment(Project& project, const Host& host, const Value& body) {
  const Network& network = project.networks.Get(body["network"].integer());
  for (const Attachment& other : host.attachments) {
    if (other.network == network.id)
      throw Unprocessable("server_already_attached", "the server is already attached to the network");
    if (project.networks.Get(other.network).range.Overlaps(network.range))
      throw Unprocessable("networks_overlap", "the network overlaps another of the server's");
  }
  if (host.attachments.size() >= kNetworksOfServer) throw OverLimit("networks_per_server");
  if (body["alias_ips"].list().size() > kAliases) throw OverLimit("alias_ips");

  Pool pool(project, network, host, body["ip_range"]);
  Attachment attachment{.network = network.id};
  for (const Value& alias : body["alias_ips"].list())
    attachment.aliases.push_back(pool.Take(AddressIn(alias, "alias_ips")));
  attachment.ip = body["ip"].is_null() ? pool.TakeLowest() : pool.Take(AddressIn(body["ip"], "ip"));
  return attachment;
}

Effect PlanDetachment(Project& project, Host& host, const Value& body) {
  const Id network = project.networks.Get(body["network"].integer()).id;
  if (host.AttachmentTo(network) == nullptr) throw Invalid("network", "not attached to this network");
  return [&host, network] {
    std::erase_if(host.attachments, [&](const Attachment& other) { return other.network == network; });
  };
}

Effect PlanReverseName(Host& host, const Value& body) {
  const IpAddress address = AddressIn(body["ip"], "ip");
  if (address != host.ipv4 && !(host.ipv6 && host.ipv6->Contains(address)))
    throw Invalid("ip", "not a public address of this resource");
  if (!body.map().contains("dns_ptr")) throw Invalid("dns_ptr", "must be present, if only as null");
  const Value& name = body["dns_ptr"];
  if (name.is_null()) return [&host, address] { host.reverse_names.erase(address); };
  if (!IsHostName(name.text(), 253)) throw Invalid("dns_ptr", "not a host name");
  return [&host, &name, address] { host.reverse_names[address] = name.text(); };
}

}  // namespace slipway::fake::cloud
