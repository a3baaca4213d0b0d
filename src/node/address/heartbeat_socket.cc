#include "node/address/heartbeat_socket.h"

#include <netinet/in.h>
#include <sys/socket.h>

#include <array>
#include <cstring>

#include "model/daemon_config.h"
#include "node/network/socket_address.h"

namespace slipway::node {
namespace {

// A heartbeat is this mark, whose last byte is the format; the virtual address; a byte each for `health`,
// `stands` and `holds`; and two for `epoch`, the high one first. A reader passes over anything that follows.
constexpr std::string_view kMark = "SLVA\x01";
// No router passes a packet on with this much left.
constexpr int kHopLimit = 255;
// So that a flood cannot keep us from sending.
constexpr int kMostAtOnce = 1024;

std::string Prefix(const IpAddress& subject) { return std::string(kMark) + subject.Bytes(); }

// The socket asks for no other control message.
int HopLimitOf(const msghdr& message) {
  int hops = 0;
  if (const cmsghdr* control = CMSG_FIRSTHDR(&message)) std::memcpy(&hops, CMSG_DATA(control), sizeof hops);
  return hops;
}

}  // namespace

std::string EncodeHeartbeat(const Heartbeat& heartbeat, const IpAddress& subject) {
  return Prefix(subject) + static_cast<char>(heartbeat.health) + static_cast<char>(heartbeat.stands) +
         static_cast<char>(heartbeat.holds) + static_cast<char>(heartbeat.epoch >> 8) +
         static_cast<char>(heartbeat.epoch);
}

std::optional<Heartbeat> DecodeHeartbeat(std::string_view bytes, const IpAddress& subject) {
  const std::string prefix = Prefix(subject);
  if (!bytes.starts_with(prefix) || bytes.size() < prefix.size() + 5) return std::nullopt;
  bytes.remove_prefix(prefix.size());
  const int health = static_cast<std::uint8_t>(bytes[0]);
  if (health > static_cast<int>(ApiHealth::kReady)) return std::nullopt;
  const auto epoch = static_cast<std::uint16_t>(static_cast<std::uint8_t>(bytes[3]) << 8 |
                                                static_cast<std::uint8_t>(bytes[4]));
  return Heartbeat{static_cast<ApiHealth>(health), bytes[1] != 0, bytes[2] != 0, epoch};
}

Result<HeartbeatSocket> HeartbeatSocket::Open(const IpAddress& own, const IpAddress& subject) {
  const bool v6 = own.is_v6();
  Fd fd(socket(v6 ? AF_INET6 : AF_INET, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  if (!fd.valid()) return SystemError("cannot open a socket for heartbeats");
  const auto set = [&](int option, int value) {
    return setsockopt(fd.get(), v6 ? IPPROTO_IPV6 : IPPROTO_IP, option, &value, sizeof value) == 0;
  };
  if (!set(v6 ? IPV6_UNICAST_HOPS : IP_TTL, kHopLimit) || !set(v6 ? IPV6_RECVHOPLIMIT : IP_RECVTTL, 1)) {
    return SystemError("cannot set the hop limit of heartbeats");
  }
  const std::string where = SocketAddress(own, model::kVirtualAddressPort);
  const std::string action =
      fmt::format("cannot listen on UDP port {} of {}", model::kVirtualAddressPort, own.ToString());
  if (bind(fd.get(), reinterpret_cast<const sockaddr*>(where.data()), where.size()) != 0)
    return SystemError(action);
  return HeartbeatSocket(std::move(fd), subject);
}

Status HeartbeatSocket::Send(const IpAddress& peer, const Heartbeat& heartbeat) const {
  const std::string bytes = EncodeHeartbeat(heartbeat, subject_);
  const std::string where = SocketAddress(peer, model::kVirtualAddressPort);
  if (sendto(fd(), bytes.data(), bytes.size(), 0, reinterpret_cast<const sockaddr*>(where.data()),
             where.size()) < 0) {
    return SystemError("cannot send a heartbeat");
  }
  return {};
}

std::vector<std::pair<IpAddress, Heartbeat>> HeartbeatSocket::Receive() const {
  std::vector<std::pair<IpAddress, Heartbeat>> heard;
  for (int i = 0; i < kMostAtOnce; ++i) {
    std::array<char, 64> bytes{};
    std::array<char, sizeof(sockaddr_in6)> from{};
    alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
    iovec piece{bytes.data(), bytes.size()};
    msghdr message{.msg_name = from.data(),
                   .msg_namelen = sizeof from,
                   .msg_iov = &piece,
                   .msg_iovlen = 1,
                   .msg_control = control.data(),
                   .msg_controllen = control.size()};
    const ssize_t count = recvmsg(fd(), &message, 0);
    if (count < 0) break;
    const auto sender = ParseSocketAddress({from.data(), from.size()});
    const auto heartbeat = DecodeHeartbeat({bytes.data(), static_cast<size_t>(count)}, subject_);
    if (sender && heartbeat && HopLimitOf(message) == kHopLimit)
      heard.emplace_back(sender->first, *heartbeat);
  }
  return heard;
}

}  // namespace slipway::node
