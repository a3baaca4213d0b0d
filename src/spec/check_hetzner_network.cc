// The ranges of a Hetzner network, against each other and against those of pods and Services.
#include "base/text.h"
#include "spec/cross_checks.h"
#include "spec/hetzner.h"

namespace slipway::spec {
namespace {

struct Part {
  IpRange range;
  std::string_view path;
  std::optional<SourceRange> where;  // Absent for a default.

  std::string Label() const {
    return fmt::format("{} ({}{})", path, range.ToString(), where ? "" : " by default");
  }
};

class NetworkChecker {
 public:
  NetworkChecker(const Draft& draft, Part whole, Diagnostics& out)
      : draft_(draft), whole_(whole), out_(out) {}

  // Each stops at the first fault, of which others would mostly be consequences.
  bool CheckWhole() {
    if (whole_.range.prefix() <= 24) return true;
    return Fail(whole_, whole_.Label() + " is too small for Hetzner", "use at least a /24");
  }

  bool AddKubernetesRange(const Setting<std::vector<IpRange>>& setting) {
    const auto known = draft_.Get(setting);
    if (!known) return true;
    for (const IpRange& range : known->value) {
      const Part part{range, setting.path, known->where()};
      if (range.is_v6())
        return Fail(part, part.Label() + " is IPv6, which Hetzner's private networks lack", "use only IPv4");
      if (!CheckGateways(part)) return false;
      parts_.push_back(part);
    }
    return true;
  }

  bool CheckRouting() {
    const auto routing = draft_.Get(kNetworkRouting);
    const auto pods = draft_.Get(kNetworkPods);
    if (!routing || routing->value != "direct" || !pods || whole_.range.Contains(pods->value.at(0).first()))
      return true;
    return Fail({.where = routing->where()}, "direct routing needs network.pods inside " + whole_.Label(),
                "move the pods there, or set network.routing to vxlan");
  }

  bool AddSubnet(const SubnetSetting& setting, const SubnetUse& use) {
    const auto known = draft_.Get(setting);
    if (!known) return true;
    const std::optional<IpRange> range = known->value ? known->value : DefaultSubnet(setting, whole_.range);
    if (!range) {
      return Fail(whole_, fmt::format("{} has no room for the usual {}", whole_.Label(), setting.path),
                  "use at least a /20, or give all four subnets");
    }
    const Part part{*range, setting.path, known->where()};
    if (!whole_.range.Contains(range->first()) || range->prefix() < whole_.range.prefix())
      return Fail(part, part.Label() + " is outside " + whole_.Label(), "choose a part of that range");
    if (range->prefix() > 30)
      return Fail(part, part.Label() + " is too small for Hetzner", "use at least a /30");
    if (!CheckGateways(part)) return false;
    for (const Part& other : parts_) {
      if (other.range.Overlaps(*range))
        return Fail(part.where ? part : other, part.Label() + " overlaps " + other.Label(),
                    "choose ranges that share no address");
    }
    parts_.push_back(part);
    return CheckMembers(part, use);
  }

 private:
  bool Fail(const Part& part, std::string message, std::string hint) {
    const SourceRange provider = draft_.Find(kMachinesProvider.path)->where;
    out_.AddError(part.where.value_or(whole_.where.value_or(provider)), std::move(message), std::move(hint));
    return false;
  }

  bool CheckGateways(const Part& part) {
    for (const IpAddress& gateway : {*whole_.range.At(1), *IpAddress::Parse("172.31.1.1")}) {
      if (!part.range.Contains(gateway)) continue;
      return Fail(
          part, fmt::format("{} holds {}, which is a gateway of Hetzner's", part.Label(), gateway.ToString()),
          "choose a range without it: the network's first usable address is its gateway");
    }
    return true;
  }

  bool CheckMembers(const Part& subnet, const SubnetUse& use) {
    const std::uint64_t size = subnet.range.CountBlocks(32);
    if (size - 2 < use.members) {
      return Fail(subnet,
                  fmt::format("{} has room for {}, and needs {}", subnet.Label(), Counted(size - 2, "member"),
                              use.members),
                  "use a larger range");
    }
    for (const Given* given : use.addresses) {
      const IpAddress address = *IpAddress::Parse(given->leaf.text());
      if (subnet.range.Contains(address) && address != subnet.range.first() &&
          address != subnet.range.At(size - 1))
        continue;
      return Fail({.where = given->where},
                  fmt::format("{} is not a usable address of {}", address.ToString(), subnet.Label()),
                  "choose one there, or leave it out");
    }
    return true;
  }

  const Draft& draft_;
  Part whole_;
  Diagnostics& out_;
  std::vector<Part> parts_;
};

}  // namespace

void CheckHetznerNetwork(const Draft& draft, const SubnetUses& uses, Diagnostics& out) {
  const auto whole = draft.Get(kHetznerNetworkRange);
  if (!whole) return;
  NetworkChecker checker(draft, {whole->value, kHetznerNetworkRange.path, whole->where()}, out);
  if (!checker.CheckWhole() || !checker.AddKubernetesRange(kNetworkPods) ||
      !checker.AddKubernetesRange(kNetworkServices) || !checker.CheckRouting())
    return;
  for (const SubnetSetting* setting : kSubnetSettings) {
    if (!checker.AddSubnet(*setting, uses.contains(setting) ? uses.at(setting) : SubnetUse())) return;
  }
}

}  // namespace slipway::spec
