// The ranges of pods, Services and local machines, against each other and against the hosts.
#include <algorithm>
#include <functional>

#include "base/text.h"
#include "spec/cross_checks.h"
#include "spec/spec.h"

namespace slipway::spec {
namespace {

using Where = std::optional<SourceRange>;

// The first and last addresses of a block are not for use, and the gateway takes one more.
constexpr std::uint64_t kUnusableAddresses = 3;
constexpr int kLeastIpv6Mtu = 1280;
// Of a service range: the API server takes from 2^3 to 2^20 addresses.
constexpr int kFewestServiceBits = 3;
constexpr int kMostServiceBits = 20;

struct Range {
  IpRange range;
  std::string_view path;
  Where where;  // Absent for a default.

  std::string Label() const {
    return fmt::format("{} ({}{})", path, range.ToString(), where ? "" : " by default");
  }
};

// Empty when they are in doubt.
using Ranges = std::vector<Range>;

std::string_view FamilyName(IpFamily family) { return family == IpFamily::kV6 ? "IPv6" : "IPv4"; }

std::string FamilyNames(const Ranges& ranges) {
  std::vector<std::string> names;
  for (const Range& each : ranges) names.emplace_back(FamilyName(each.range.family()));
  return Join(names, " then ");
}

const Range* OfFamily(const Ranges& ranges, IpFamily family) {
  const auto found = std::find_if(ranges.begin(), ranges.end(),
                                  [&](const Range& each) { return each.range.family() == family; });
  return found == ranges.end() ? nullptr : &*found;
}

Where FirstOf(std::initializer_list<Where> places) {
  for (const Where& place : places) {
    if (place) return place;
  }
  return std::nullopt;
}

std::uint64_t UsableAddresses(int host_bits) {
  const std::uint64_t all = std::uint64_t{1} << std::min(host_bits, 63);
  return all - std::min(all, kUnusableAddresses);
}

// The range's own address, the one after it and, for IPv4, the broadcast address.
bool IsReserved(const IpRange& range, const IpAddress& address) {
  return address == range.first() || address == range.At(1) ||
         (!range.is_v6() && address == range.At(range.CountBlocks(32) - 1));
}

class NetworkChecker {
 public:
  NetworkChecker(const Draft& draft, const Census& census, Diagnostics& out)
      : draft_(draft),
        census_(census),
        out_(out),
        pods_(Read(kNetworkPods)),
        services_(Read(kNetworkServices)) {
    if (census.provider == "local") local_ = Read(kMachinesLocalNetwork);
    for (const ListedHost& host : census.listed) {
      for (const Given& given : host.addresses->children) {
        addresses_.push_back({&host, *IpAddress::Parse(given.leaf.text()), given.where});
      }
    }
  }

  // A check that finds a range at fault drops it, so that the later ones do not report its consequences.
  void Check() {
    CheckServiceSizes();
    CheckFamilies();
    CheckOverlap(pods_, services_);
    CheckOverlap(pods_, local_);
    CheckOverlap(services_, local_);
    CheckDnsAddress();
    CheckPodBlocks(kNetworkNodePrefix, IpFamily::kV4);
    CheckPodBlocks(kNetworkNodePrefixV6, IpFamily::kV6);
    CheckMtu();
    CheckLocalNetwork();
    CheckHostFamilies();
    CheckVirtualAddress();
    for (const Range& range : pods_) CheckHostsOutside(range);
    for (const Range& range : services_) CheckHostsOutside(range);
  }

 private:
  struct HostAddress {
    const ListedHost* host;
    IpAddress address;
    SourceRange where;
  };

  Ranges Read(const Setting<std::vector<IpRange>>& setting) const {
    const auto known = draft_.Get(setting);
    Ranges ranges;
    if (known && known->given != nullptr) {
      for (const Given& given : known->given->children) {
        ranges.push_back({*IpRange::Parse(given.leaf.text()), setting.path, given.where});
      }
    } else if (known) {
      for (const IpRange& range : known->value) ranges.push_back({range, setting.path});
    }
    return ranges;
  }

  void CheckServiceSizes() {
    const size_t errors = out_.error_count();
    for (const Range& each : services_) {
      const int bits = each.range.first().bits();
      const int host_bits = bits - each.range.prefix();
      if (host_bits >= kFewestServiceBits && host_bits <= kMostServiceBits) continue;
      out_.AddError(
          each.where,
          fmt::format("{} is too {} for the API server", each.Label(),
                      host_bits > kMostServiceBits ? "large" : "small"),
          fmt::format("use a length from /{} to /{}", bits - kMostServiceBits, bits - kFewestServiceBits));
    }
    if (out_.error_count() > errors) services_.clear();
  }

  void CheckFamilies() {
    if (pods_.empty() || services_.empty() || FamilyNames(pods_) == FamilyNames(services_)) return;
    out_.AddError(FirstOf({services_[0].where, pods_[0].where}),
                  fmt::format("network.pods is {}, but network.services is {}", FamilyNames(pods_),
                              FamilyNames(services_)),
                  "give both the same IP families in the same order");
    pods_.clear();
    services_.clear();
  }

  void CheckOverlap(Ranges& first, Ranges& second) {
    for (const Range& a : first) {
      const Range* b = OfFamily(second, a.range.family());
      if (b == nullptr || !a.range.Overlaps(b->range)) continue;
      out_.AddError(FirstOf({b->where, a.where}), fmt::format("{} overlaps {}", b->Label(), a.Label()),
                    "choose ranges that share no address");
      (b->where ? second : first).clear();
      return;
    }
  }

  void CheckDnsAddress() {
    const auto address = draft_.Get(kNetworkDnsAddress);
    if (!address || services_.empty()) return;
    const Range& services = services_[0];
    if (!address->value) {
      if (services.range.At(kDefaultDnsOffset)) return;
      out_.AddError(services.where, services.Label() + " has no tenth address for the cluster's DNS",
                    "use a larger range, or choose an address with network.dnsAddress");
    } else if (!services.range.Contains(*address->value)) {
      out_.AddError(
          address->where(),
          fmt::format("network.dnsAddress {} is outside {}", address->value->ToString(), services.Label()),
          "remove it, and the range's tenth address is used");
    } else if (IsReserved(services.range, *address->value)) {
      const bool api = address->value == services.range.At(1);
      out_.AddError(
          address->where(),
          fmt::format("network.dnsAddress {} is {}", address->value->ToString(),
                      api ? "the address of the API's own Service" : "at the edge of the service range"),
          "remove it, and the range's tenth address is used");
    }
  }

  void CheckPodBlocks(const Setting<int>& setting, IpFamily family) {
    const auto prefix = draft_.Get(setting);
    if (!prefix || pods_.empty()) return;
    const Range* pods = OfFamily(pods_, family);
    if (pods == nullptr) {
      if (prefix->given == nullptr) return;
      out_.AddError(prefix->given->key,
                    fmt::format("{} has no effect, since network.pods has no {} range", setting.path,
                                FamilyName(family)),
                    "remove it");
      return;
    }
    const std::uint64_t blocks = pods->range.CountBlocks(prefix->value);
    if (blocks == 0 || blocks < census_.nodes) {
      const Given* pools = draft_.Find("pools");
      out_.AddError(FirstOf({pods->where, prefix->where(), pools != nullptr ? Where(pools->key) : Where()}),
                    blocks == 0 ? fmt::format("{} is smaller than one node's block, a /{}", pods->Label(),
                                              prefix->value)
                                : fmt::format("{} has {} of /{}, but there are {} nodes", pods->Label(),
                                              Counted(blocks, "block"), prefix->value, census_.nodes),
                    fmt::format("use a larger range, or raise {} to make the blocks smaller", setting.path));
      return;
    }
    CheckMaxPods(setting, *prefix, UsableAddresses(pods->range.first().bits() - prefix->value));
  }

  void CheckMaxPods(const Setting<int>& setting, const Known<int>& prefix, std::uint64_t room) {
    const auto check = [&](std::int64_t pods, Where where) {
      if (static_cast<std::uint64_t>(pods) <= room) return;
      out_.AddError(
          where,
          fmt::format("kubelet.maxPods is {}, but a node's /{} block has addresses for {} pods", pods,
                      prefix.value, room),
          fmt::format("lower kubelet.maxPods, or lower {} to make the blocks larger", setting.path));
    };
    bool inherited = false;
    for (const Given* pool : census_.node_pools) {
      const Given* kubelet = pool->Child("kubelet");
      const Given* own = kubelet != nullptr ? kubelet->Child("maxPods") : nullptr;
      if (own == nullptr) inherited = true;
      if (own != nullptr && !own->bad) check(own->leaf.integer(), own->where);
    }
    const auto pods = draft_.Get(kKubeletMaxPods);
    if (inherited && pods) check(pods->value, FirstOf({pods->where(), prefix.where()}));
  }

  void CheckMtu() {
    const auto mtu = draft_.Get(kNetworkMtu);
    if (!mtu || mtu->value.value_or(kLeastIpv6Mtu) >= kLeastIpv6Mtu ||
        OfFamily(pods_, IpFamily::kV6) == nullptr)
      return;
    out_.AddError(mtu->where(), fmt::format("network.mtu {} is too small for IPv6", *mtu->value),
                  fmt::format("it must be at least {}", kLeastIpv6Mtu));
  }

  void CheckLocalNetwork() {
    if (local_.empty()) return;
    const auto outside = [&](const IpAddress& address) {
      const Range* range = OfFamily(local_, address.family());
      return range == nullptr || !range->range.Contains(address);
    };
    if (ReportHosts(
            outside, "outside machines.local.network",
            "for hosts that already exist, set machines.provider to ssh; otherwise use addresses in " +
                local_[0].range.ToString())) {
      return;
    }
    ReportHosts(
        [&](const IpAddress& address) {
          return IsReserved(OfFamily(local_, address.family())->range, address);
        },
        "reserved in machines.local.network", "the first two addresses and the last are not for machines");
    for (const Range& pods : pods_) {
      if (OfFamily(local_, pods.range.family()) != nullptr) continue;
      out_.AddError(FirstOf({local_[0].where, pods.where}),
                    fmt::format("machines.local.network has no {} range, but network.pods has one",
                                FamilyName(pods.range.family())),
                    "give machines.local.network a range in each family of network.pods");
      pods_.clear();
      break;
    }
    for (const Range& local : local_) {
      const std::uint64_t room = UsableAddresses(local.range.first().bits() - local.range.prefix());
      if (room >= census_.hosts) continue;
      out_.AddError(FirstOf({local.where, draft_.Find("pools")->key}),
                    fmt::format("{} has room for {}, but the pools have {}", local.Label(),
                                Counted(room, "machine"), census_.hosts),
                    "use a larger range");
    }
  }

  void CheckHostFamilies() {
    for (const Range& pods : pods_) {
      std::vector<const ListedHost*> lacking;
      for (const ListedHost& host : census_.listed) {
        const auto in_family = [&](const Given& given) {
          return Contains(given.leaf.text(), ':') == pods.range.is_v6();
        };
        if (std::none_of(host.addresses->children.begin(), host.addresses->children.end(), in_family)) {
          lacking.push_back(&host);
        }
      }
      if (lacking.empty()) continue;
      out_.AddError(lacking[0]->addresses->where,
                    fmt::format("{} has no {} address, which {} needs{}", lacking[0]->label,
                                FamilyName(pods.range.family()), pods.Label(), Others(lacking.size())),
                    "give each host an address in every family of network.pods");
    }
  }

  void CheckVirtualAddress() {
    const auto given = draft_.Get(kApiServerVirtualAddress);
    if (!given || !given->value) return;
    const IpAddress& address = *given->value;
    std::string clash;
    if (!pods_.empty() && OfFamily(pods_, address.family()) == nullptr)
      clash = "of a family that network.pods lacks";
    for (const Ranges* ranges : {&pods_, &services_}) {
      const Range* range = OfFamily(*ranges, address.family());
      if (range != nullptr && range->range.Contains(address)) clash = "inside " + range->Label();
    }
    const Range* local = OfFamily(local_, address.family());
    if (local != nullptr && (!local->range.Contains(address) || IsReserved(local->range, address))) {
      clash = "not a usable address of " + local->Label();
    }
    for (const HostAddress& each : addresses_) {
      if (each.address == address) clash = "the address of " + each.host->label;
    }
    if (clash.empty()) return;
    out_.AddError(given->where(), fmt::format("apiServer.virtualAddress {} is {}", address.ToString(), clash),
                  "choose a free address on the control-plane hosts' link");
  }

  void CheckHostsOutside(const Range& range) {
    ReportHosts([&](const IpAddress& address) { return range.range.Contains(address); },
                "inside " + range.Label(),
                fmt::format("set {} to a range that your network does not use", range.path));
  }

  // One error for all the addresses at fault, since one wrong range can take in thousands.
  bool ReportHosts(const std::function<bool(const IpAddress&)>& at_fault, std::string_view what,
                   std::string hint) {
    const HostAddress* first = nullptr;
    const ListedHost* last = nullptr;
    size_t hosts = 0;
    for (const HostAddress& each : addresses_) {
      if (!at_fault(each.address)) continue;
      if (first == nullptr) first = &each;
      if (std::exchange(last, each.host) != each.host) ++hosts;
    }
    if (first == nullptr) return false;
    out_.AddError(first->where,
                  fmt::format("the address {} of {} is {}{}", first->address.ToString(), first->host->label,
                              what, Others(hosts)),
                  std::move(hint));
    return true;
  }

  static std::string Others(size_t hosts) {
    return hosts > 1 ? fmt::format("; the same goes for {}", Counted(hosts - 1, "more host")) : "";
  }

  const Draft& draft_;
  const Census& census_;
  Diagnostics& out_;
  Ranges pods_;
  Ranges services_;
  Ranges local_;
  std::vector<HostAddress> addresses_;
};

}  // namespace

void CheckNetwork(const Draft& draft, const Census& census, Diagnostics& out) {
  NetworkChecker(draft, census, out).Check();
}

}  // namespace slipway::spec
