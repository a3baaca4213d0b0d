#include "render/like_hosts.h"

namespace slipway::render {

void LikeHosts::TurnTo(const model::Host& host, const HostItems& items) {
  model::Host kind = host;
  kind.name.clear();
  kind.ssh_address.clear();
  kind.addresses.clear();
  kind.pod_ranges.clear();
  kind.provider_id.reset();
  kind.zone.reset();
  if (kind == kind_ && items == items_) return;
  kind_ = std::move(kind);
  items_ = items;
  parts_.clear();
}

}  // namespace slipway::render
