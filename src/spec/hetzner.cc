#include "spec/hetzner.h"

#include "spec/rule_parts.h"
#include "spec/rules.h"
#include "spec/spec.h"

namespace slipway::spec {
namespace {

Verdict PrivateRange(std::string_view text) {
  const IpRange range = IpRange::Parse(text).ValueOr({});
  const bool inside = std::ranges::any_of(
      std::array{"10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16"}, [&](const char* spelt) {
        const IpRange whole = *IpRange::Parse(spelt);
        return whole.Contains(range.first()) && range.prefix() >= whole.prefix();
      });
  return Require(inside, text, "is not a private IPv4 range",
                 "Hetzner takes only parts of 10.0.0.0/8, 172.16.0.0/12 and 192.168.0.0/16");
}

Verdict PortOrRange(std::string_view text) {
  const std::string range = Contains(text, '-') ? std::string(text) : fmt::format("{0}-{0}", text);
  return Require(PortRange::Parse(range).has_value(), text, "is neither a port nor a range of ports",
                 "write 443, or 30000-32767");
}

}  // namespace

constinit const Rule kPrivateRange{"a private IPv4 range", PrivateRange};
constinit const Rule kPortOrRange{"a port or a range of ports", PortOrRange};

std::optional<IpRange> DefaultSubnet(const SubnetSetting& setting, const IpRange& network) {
  constexpr std::array<std::uint64_t, kSubnetSettings.size()> kBlocks{2, 3, 10, 11};
  return network.Block(24,
                       kBlocks.at(std::ranges::find(kSubnetSettings, &setting) - kSubnetSettings.begin()));
}

model::LoadBalancer BalancerNamedBy(const doc::Value& record, bool for_api) {
  return {.for_api = for_api,
          .given_name = MemberOf(record, kHetznerApiBalancersName),
          .location = MemberOf(record, kHetznerApiBalancersLocation)};
}

}  // namespace slipway::spec
