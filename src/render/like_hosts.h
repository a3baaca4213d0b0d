// What has been described for one host, kept for the next that differs from it only in who and where it is.
#pragma once

#include <any>
#include <map>
#include <string>

#include "render/host_items.h"

namespace slipway::render {

class LikeHosts {
 public:
  // Forgets all parts, unless this host is like the last.
  void TurnTo(const model::Host& host, const HostItems& items);

  // The host with no name, addresses, pod ranges or place in a cloud.
  const model::Host& kind() const { return kind_; }
  // Empty until it is assigned to.
  std::any& Part(const std::string& name) { return parts_[name]; }

 private:
  model::Host kind_;
  HostItems items_;
  std::map<std::string, std::any> parts_;
};

}  // namespace slipway::render
