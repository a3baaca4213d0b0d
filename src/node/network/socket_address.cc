#include "node/network/socket_address.h"

#include <netinet/in.h>

#include "node/network/netlink_message.h"

namespace slipway::node {

using wire::As;
using wire::BytesOf;

std::string SocketAddress(const IpAddress& address, int port) {
  const in_port_t number = htons(static_cast<std::uint16_t>(port));
  if (address.is_v6()) {
    return BytesOf(sockaddr_in6{
        .sin6_family = AF_INET6, .sin6_port = number, .sin6_addr = As<in6_addr>(address.Bytes())});
  }
  return BytesOf(
      sockaddr_in{.sin_family = AF_INET, .sin_port = number, .sin_addr = As<in_addr>(address.Bytes())});
}

std::optional<std::pair<IpAddress, int>> ParseSocketAddress(std::string_view bytes) {
  const auto v4 = As<sockaddr_in>(bytes);
  const auto v6 = As<sockaddr_in6>(bytes);
  std::optional<IpAddress> address;
  if (v4.sin_family == AF_INET) address = IpAddress::FromBytes(BytesOf(v4.sin_addr));
  if (v6.sin6_family == AF_INET6) address = IpAddress::FromBytes(BytesOf(v6.sin6_addr));
  if (!address) return std::nullopt;
  return std::pair<IpAddress, int>(*address, ntohs(address->is_v6() ? v6.sin6_port : v4.sin_port));
}

}  // namespace slipway::node
