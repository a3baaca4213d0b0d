#include "model/record.h"

#include "base/text.h"

namespace slipway::model {

bool Host::Has(Role role) const { return Contains(roles, role); }

std::string EpochName(std::int64_t epoch) {
  return epoch > 1 ? fmt::format("epoch-{}.slipway.invalid", epoch) : "";
}

std::vector<std::string> Record::Holders() const {
  std::vector<std::string> names;
  for (const auto& [name, recorded] : hosts) {
    if (recorded.host.holds_record() && !recorded.retired) names.push_back(name);
  }
  return names;
}

std::vector<Peer> Record::Peers() const {
  std::vector<Peer> peers;
  for (const auto& [name, recorded] : hosts) {
    const Host& host = recorded.host;
    if (!host.is_peer() || recorded.retired) continue;
    peers.push_back(
        {name, host.At(host.signs ? kSignerPort : kPeerPort), recorded.identity, host.roles, host.signs});
  }
  return peers;
}

}  // namespace slipway::model
