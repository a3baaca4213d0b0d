#include "cli/stand_ins.h"

#include "crypto/digest.h"

namespace slipway::cli {

spec::Spec WithStandIns(const spec::Spec& spec) {
  std::map<std::string, std::vector<spec::Host>> hosts;
  for (const spec::Pool& pool : spec.pools()) {
    if (!pool.max_count) continue;
    // By its name, so that it is the same whichever other pools a file has.
    const int number = std::stoi(crypto::Sha256(pool.name).substr(0, 4), nullptr, 16);
    std::vector<IpAddress> addresses;
    for (const IpRange& range : spec.Get(spec::kNetworkPods)) {
      addresses.push_back(*IpAddress::Parse(range.family() == IpFamily::kV6
                                                ? fmt::format("2001:2::1:{:x}", number)
                                                : fmt::format("198.18.{}.{}", number / 256, number % 256)));
    }
    hosts[pool.name] = {spec::JoinedHost(pool.name + ".any", addresses)};
  }
  return spec.WithJoined(hosts);
}

}  // namespace slipway::cli
