#include "node/network/netlink.h"

#include <arpa/inet.h>
#include <linux/if.h>
#include <linux/netfilter.h>
#include <linux/netfilter/nf_tables.h>
#include <linux/netfilter/nfnetlink.h>
#include <linux/rtnetlink.h>
#include <sys/socket.h>

#include <algorithm>
#include <cerrno>
#include <map>

#include "node/network/netlink_message.h"

namespace slipway::node {
namespace {

using namespace wire;

Status Delete(const Fd& socket, int type, const std::string& payload, std::string_view action) {
  const int error = Ask(socket, type, NLM_F_ACK, payload).error;
  const bool gone =
      error == 0 || error == ENOENT || error == ESRCH || error == ENODEV || error == EADDRNOTAVAIL;
  return gone ? Status() : SystemError(action, error);
}

std::optional<Vxlan> VxlanIn(const Attributes& link_info) {
  if (link_info.Text(IFLA_INFO_KIND) != "vxlan") return std::nullopt;
  const Attributes data(link_info[IFLA_INFO_DATA]);
  return Vxlan{
      .id = As<int>(data[IFLA_VXLAN_ID]),
      .port = ntohs(As<std::uint16_t>(data[IFLA_VXLAN_PORT])),
      .source =
          data.Address(IFLA_VXLAN_LOCAL6).value_or(data.Address(IFLA_VXLAN_LOCAL).value_or(IpAddress())),
      .learning = As<std::uint8_t>(data[IFLA_VXLAN_LEARNING]) != 0};
}

std::string Encode(const AssignedAddress& entry) {
  const ifaddrmsg header{.ifa_family = FamilyOf(entry.address),
                         .ifa_prefixlen = static_cast<std::uint8_t>(entry.prefix),
                         .ifa_flags = static_cast<std::uint8_t>(entry.address.is_v6() ? IFA_F_NODAD : 0),
                         .ifa_index = static_cast<std::uint32_t>(entry.link)};
  return BytesOf(header) + Attribute(IFA_LOCAL, entry.address.Bytes());
}

std::string Encode(const Route& route, unsigned flags) {
  const rtmsg header{
      .rtm_family = FamilyOf(route.destination.first()),
      .rtm_dst_len = static_cast<std::uint8_t>(route.destination.prefix()),
      .rtm_table = RT_TABLE_MAIN,
      .rtm_protocol = kRouteProtocol,
      .rtm_scope = static_cast<std::uint8_t>(route.gateway ? RT_SCOPE_UNIVERSE : RT_SCOPE_LINK),
      .rtm_type = RTN_UNICAST,
      .rtm_flags = flags};
  return BytesOf(header) + Attribute(RTA_DST, route.destination.first().Bytes()) +
         (route.gateway ? Attribute(RTA_GATEWAY, route.gateway->Bytes()) : "") +
         (route.link != 0 ? Attribute(RTA_OIF, BytesOf(route.link)) : "");
}

std::string Encode(const Neighbour& neighbour) {
  ndmsg header{
      .ndm_family = FamilyOf(neighbour.address), .ndm_ifindex = neighbour.link, .ndm_state = NUD_PERMANENT};
  if (neighbour.table == Neighbour::Table::kForwarding) {
    header.ndm_family = AF_BRIDGE;
    header.ndm_flags = NTF_SELF;
  }
  return BytesOf(header) + Attribute(NDA_DST, neighbour.address.Bytes()) +
         Attribute(NDA_LLADDR, BytesOf(neighbour.mac));
}

}  // namespace

Result<Netlink> Netlink::Open() {
  TRY_ASSIGN(Fd socket, OpenSocket(NETLINK_ROUTE));
  return Netlink(std::move(socket));
}

Result<std::vector<Link>> Netlink::Links() {
  TRY_ASSIGN(const auto items, Dump(socket_, RTM_GETLINK, BytesOf(ifinfomsg{}), "links"));
  std::vector<Link> links;
  for (const std::string& item : items) {
    const auto header = As<ifinfomsg>(item);
    const Attributes attributes(After(item, sizeof header));
    links.push_back({.index = header.ifi_index,
                     .name = attributes.Text(IFLA_IFNAME),
                     .mtu = As<int>(attributes[IFLA_MTU]),
                     .mac = As<MacAddress>(attributes[IFLA_ADDRESS]),
                     .up = (header.ifi_flags & IFF_UP) != 0,
                     .kind = Attributes(attributes[IFLA_LINKINFO]).Text(IFLA_INFO_KIND),
                     .vxlan = VxlanIn(Attributes(attributes[IFLA_LINKINFO]))});
  }
  return links;
}

Status Netlink::AddVxlan(const std::string& name, const MacAddress& mac, const Vxlan& vxlan) {
  const std::string data =
      Attribute(IFLA_VXLAN_ID, BytesOf(vxlan.id)) +
      Attribute(IFLA_VXLAN_PORT, BytesOf(htons(static_cast<std::uint16_t>(vxlan.port)))) +
      Attribute(vxlan.source.is_v6() ? IFLA_VXLAN_LOCAL6 : IFLA_VXLAN_LOCAL, vxlan.source.Bytes()) +
      Attribute(IFLA_VXLAN_LEARNING, BytesOf(vxlan.learning));
  const std::string payload =
      BytesOf(ifinfomsg{}) + Attribute(IFLA_IFNAME, name + '\0') + Attribute(IFLA_ADDRESS, BytesOf(mac)) +
      Attribute(IFLA_LINKINFO, Attribute(IFLA_INFO_KIND, "vxlan") + Attribute(IFLA_INFO_DATA, data));
  return Change(socket_, RTM_NEWLINK, NLM_F_CREATE | NLM_F_EXCL, payload,
                "cannot make the VXLAN link " + name);
}

Status Netlink::AddWireGuard(const std::string& name) {
  const std::string payload = BytesOf(ifinfomsg{}) + Attribute(IFLA_IFNAME, name + '\0') +
                              Attribute(IFLA_LINKINFO, Attribute(IFLA_INFO_KIND, "wireguard"));
  const int error = Ask(socket_, RTM_NEWLINK, NLM_F_ACK | NLM_F_CREATE | NLM_F_EXCL, payload).error;
  if (error == EOPNOTSUPP) return Refused("cannot make the link {}: this kernel has no WireGuard", name);
  return error == 0 ? Status() : SystemError("cannot make the WireGuard link " + name, error);
}

Status Netlink::BringUp(int link, int mtu) {
  const ifinfomsg header{.ifi_index = link, .ifi_flags = IFF_UP, .ifi_change = IFF_UP};
  return Change(socket_, RTM_SETLINK, 0, BytesOf(header) + Attribute(IFLA_MTU, BytesOf(mtu)),
                fmt::format("cannot bring the link up with an MTU of {}", mtu));
}

Status Netlink::RemoveLink(int link) {
  return Delete(socket_, RTM_DELLINK, BytesOf(ifinfomsg{.ifi_index = link}), "cannot remove a link");
}

Result<std::vector<AssignedAddress>> Netlink::Addresses() {
  TRY_ASSIGN(const auto items, Dump(socket_, RTM_GETADDR, BytesOf(ifaddrmsg{}), "addresses"));
  std::vector<AssignedAddress> addresses;
  for (const std::string& item : items) {
    const auto header = As<ifaddrmsg>(item);
    const Attributes attributes(After(item, sizeof header));
    // Where there are both, IFA_ADDRESS is the other end's.
    const auto address = attributes.Address(attributes[IFA_LOCAL].empty() ? IFA_ADDRESS : IFA_LOCAL);
    if (address) addresses.push_back({static_cast<int>(header.ifa_index), *address, header.ifa_prefixlen});
  }
  return addresses;
}

Status Netlink::Add(const AssignedAddress& address) {
  return Change(socket_, RTM_NEWADDR, NLM_F_CREATE | NLM_F_REPLACE, Encode(address),
                "cannot add the address " + address.address.ToString());
}

Status Netlink::Lease(const AssignedAddress& address, Duration lifetime) {
  const ifa_cacheinfo times{.ifa_prefered = 0, .ifa_valid = static_cast<std::uint32_t>(lifetime / 1s)};
  const std::uint32_t flags = address.address.is_v6() ? IFA_F_NODAD | IFA_F_NOPREFIXROUTE : 0;
  return Change(
      socket_, RTM_NEWADDR, NLM_F_CREATE | NLM_F_REPLACE,
      Encode(address) + Attribute(IFA_CACHEINFO, BytesOf(times)) + Attribute(IFA_FLAGS, BytesOf(flags)),
      "cannot add the address " + address.address.ToString());
}

Status Netlink::Remove(const AssignedAddress& address) {
  return Delete(socket_, RTM_DELADDR, Encode(address),
                "cannot remove the address " + address.address.ToString());
}

Result<std::vector<Route>> Netlink::Routes() {
  TRY_ASSIGN(const auto items, Dump(socket_, RTM_GETROUTE, BytesOf(rtmsg{}), "routes"));
  std::vector<Route> routes;
  for (const std::string& item : items) {
    const auto header = As<rtmsg>(item);
    if (header.rtm_protocol != kRouteProtocol || header.rtm_table != RT_TABLE_MAIN) continue;
    if ((header.rtm_flags & RTM_F_CLONED) != 0) continue;
    const Attributes attributes(After(item, sizeof header));
    const auto destination = attributes.Address(RTA_DST);
    const auto gateway = attributes.Address(RTA_GATEWAY);
    if (!destination || header.rtm_dst_len > destination->bits()) continue;
    const bool on_link = !gateway || (header.rtm_flags & RTNH_F_ONLINK) != 0;
    routes.push_back({.destination = IpRange::Around(*destination, header.rtm_dst_len),
                      .gateway = gateway,
                      .link = on_link ? As<int>(attributes[RTA_OIF]) : 0});
  }
  return routes;
}

Status Netlink::Add(const Route& route) {
  return Change(socket_, RTM_NEWROUTE, NLM_F_CREATE | NLM_F_EXCL,
                Encode(route, route.gateway && route.link != 0 ? RTNH_F_ONLINK : 0),
                fmt::format("cannot route {} via {}", route.destination.ToString(),
                            route.gateway ? route.gateway->ToString() : "the tunnel"));
}

Status Netlink::Remove(const Route& route) {
  return Delete(socket_, RTM_DELROUTE, Encode(route, 0),
                "cannot remove the route to " + route.destination.ToString());
}

Result<std::vector<Neighbour>> Netlink::Neighbours(int link) {
  std::vector<Neighbour> neighbours;
  for (const auto table : {Neighbour::Table::kNeighbours, Neighbour::Table::kForwarding}) {
    const ndmsg request{.ndm_family = static_cast<std::uint8_t>(
                            table == Neighbour::Table::kForwarding ? AF_BRIDGE : AF_UNSPEC)};
    TRY_ASSIGN(const auto items, Dump(socket_, RTM_GETNEIGH, BytesOf(request), "neighbours"));
    for (const std::string& item : items) {
      const auto header = As<ndmsg>(item);
      if (header.ndm_ifindex != link || (header.ndm_state & NUD_PERMANENT) == 0) continue;
      const Attributes attributes(After(item, sizeof header));
      if (const auto address = attributes.Address(NDA_DST)) {
        neighbours.push_back({table, link, *address, As<MacAddress>(attributes[NDA_LLADDR])});
      }
    }
  }
  return neighbours;
}

Status Netlink::Add(const Neighbour& neighbour) {
  return Change(socket_, RTM_NEWNEIGH, NLM_F_CREATE | NLM_F_REPLACE, Encode(neighbour),
                "cannot add the neighbour " + neighbour.address.ToString());
}

Status Netlink::Remove(const Neighbour& neighbour) {
  return Delete(socket_, RTM_DELNEIGH, Encode(neighbour),
                "cannot remove the neighbour " + neighbour.address.ToString());
}

Result<Link> LinkWith(Netlink& netlink, const IpAddress& own) {
  TRY_ASSIGN(const std::vector<AssignedAddress> addresses, netlink.Addresses());
  TRY_ASSIGN(const std::vector<Link> links, netlink.Links());
  const auto assigned = std::ranges::find(addresses, own, &AssignedAddress::address);
  const auto link =
      assigned == addresses.end() ? links.end() : std::ranges::find(links, assigned->link, &Link::index);
  if (link == links.end()) return Unavailable("no link has this host's address, {}", own.ToString());
  return *link;
}

Result<std::vector<std::string>> NftablesTables() {
  const std::map<int, std::string> families{
      {NFPROTO_IPV4, "ip"}, {NFPROTO_IPV6, "ip6"}, {NFPROTO_INET, "inet"}};
  std::vector<std::string> tables;
  const Result<Fd> socket = OpenSocket(NETLINK_NETFILTER);
  if (!socket.ok()) return tables;
  const Answer answer =
      Ask(*socket, NFNL_SUBSYS_NFTABLES << 8 | NFT_MSG_GETTABLE, NLM_F_DUMP, BytesOf(nfgenmsg{}));
  if (answer.error != 0 && answer.error != EINVAL && answer.error != EOPNOTSUPP) {
    return SystemError("cannot list the tables of nftables", answer.error);
  }
  for (const std::string& item : answer.items) {
    const auto family = families.find(As<nfgenmsg>(item).nfgen_family);
    if (family == families.end()) continue;
    tables.push_back(family->second + " " + Attributes(After(item, sizeof(nfgenmsg))).Text(NFTA_TABLE_NAME));
  }
  return tables;
}

}  // namespace slipway::node
