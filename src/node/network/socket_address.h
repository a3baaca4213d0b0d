// An address and a port as the kernel takes them: the bytes of a sockaddr_in or a sockaddr_in6.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "base/address.h"

namespace slipway::node {

std::string SocketAddress(const IpAddress& address, int port);
std::optional<std::pair<IpAddress, int>> ParseSocketAddress(std::string_view bytes);

}  // namespace slipway::node
