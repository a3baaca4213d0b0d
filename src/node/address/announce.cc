#include "node/address/announce.h"

#include <net/ethernet.h>
#include <net/if_arp.h>
#include <netinet/icmp6.h>
#include <netinet/in.h>
#include <netpacket/packet.h>
#include <sys/socket.h>

#include "node/network/netlink_message.h"
#include "node/network/socket_address.h"

namespace slipway::node {
namespace {

using wire::As;
using wire::BytesOf;

constexpr int kSocketFlags = SOCK_NONBLOCK | SOCK_CLOEXEC;

std::string ArpRequest(const MacAddress& mac, const IpAddress& address) {
  const arphdr header{.ar_hrd = htons(ARPHRD_ETHER),
                      .ar_pro = htons(ETH_P_IP),
                      .ar_hln = ETH_ALEN,
                      .ar_pln = sizeof(in_addr),
                      .ar_op = htons(ARPOP_REQUEST)};
  return BytesOf(header) + BytesOf(mac) + address.Bytes() + BytesOf(MacAddress{}) + address.Bytes();
}

// The kernel fills in the checksum.
std::string Advertisement(const MacAddress& mac, const IpAddress& address) {
  nd_neighbor_advert header{};
  header.nd_na_type = ND_NEIGHBOR_ADVERT;
  header.nd_na_flags_reserved = ND_NA_FLAG_OVERRIDE;
  header.nd_na_target = As<in6_addr>(address.Bytes());
  return BytesOf(header) + BytesOf(nd_opt_hdr{ND_OPT_TARGET_LINKADDR, 1}) + BytesOf(mac);
}

Result<Fd> OpenIcmpSocket(const IpAddress& own) {
  Fd fd(socket(AF_INET6, SOCK_RAW | kSocketFlags, IPPROTO_ICMPV6));
  if (!fd.valid()) return SystemError("cannot open a raw socket for neighbour advertisements");
  const int hops = 255, loop = 0;
  icmp6_filter nothing;
  ICMP6_FILTER_SETBLOCKALL(&nothing);
  const std::string source = SocketAddress(own, 0);
  if (setsockopt(fd.get(), IPPROTO_IPV6, IPV6_MULTICAST_HOPS, &hops, sizeof hops) != 0 ||
      setsockopt(fd.get(), IPPROTO_IPV6, IPV6_MULTICAST_LOOP, &loop, sizeof loop) != 0 ||
      setsockopt(fd.get(), IPPROTO_ICMPV6, ICMP6_FILTER, &nothing, sizeof nothing) != 0 ||
      bind(fd.get(), reinterpret_cast<const sockaddr*>(source.data()), source.size()) != 0) {
    return SystemError("cannot set up the socket for neighbour advertisements");
  }
  return fd;
}

}  // namespace

Result<Announcer> Announcer::Open(const Link& link, const IpAddress& own, const IpAddress& address) {
  if (address.is_v6()) {
    TRY_ASSIGN(Fd fd, OpenIcmpSocket(own));
    auto all_nodes = As<sockaddr_in6>(SocketAddress(*IpAddress::Parse("ff02::1"), 0));
    all_nodes.sin6_scope_id = static_cast<std::uint32_t>(link.index);
    return Announcer(std::move(fd), BytesOf(all_nodes), Advertisement(link.mac, address));
  }
  // With no protocol, it receives nothing.
  Fd fd(socket(AF_PACKET, SOCK_DGRAM | kSocketFlags, 0));
  if (!fd.valid()) return SystemError("cannot open a packet socket for gratuitous ARP");
  const sockaddr_ll broadcast{.sll_family = AF_PACKET,
                              .sll_protocol = htons(ETH_P_ARP),
                              .sll_ifindex = link.index,
                              .sll_halen = ETH_ALEN,
                              .sll_addr = {0xff, 0xff, 0xff, 0xff, 0xff, 0xff}};
  return Announcer(std::move(fd), BytesOf(broadcast), ArpRequest(link.mac, address));
}

Status Announcer::Announce() const {
  const auto* destination = reinterpret_cast<const sockaddr*>(destination_.data());
  if (sendto(socket_.get(), packet_.data(), packet_.size(), 0, destination, destination_.size()) < 0) {
    return SystemError("cannot announce the address");
  }
  return {};
}

}  // namespace slipway::node
