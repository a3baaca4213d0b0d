#include "node/network/wireguard.h"

#include <linux/genetlink.h>
#include <linux/wireguard.h>

#include <cerrno>
#include <tuple>

#include "base/files.h"
#include "crypto/digest.h"
#include "node/network/netlink_message.h"
#include "node/network/socket_address.h"

namespace slipway::node {
namespace {

using namespace wire;

static_assert(kWireGuardKeySize == WG_KEY_LEN);
// An attribute's length has 16 bits, and an error quotes the whole request.
constexpr size_t kMaxPeerBytes = size_t{16} << 10;

std::string GenericHeader(int command, std::uint8_t version) {
  return BytesOf(genlmsghdr{.cmd = static_cast<std::uint8_t>(command), .version = version});
}

std::string PeerHeader(const std::string& key, std::uint32_t flags) {
  return Attribute(WGPEER_A_PUBLIC_KEY, key) + Attribute(WGPEER_A_FLAGS, BytesOf(flags));
}

std::string EncodePeer(const std::string& key, const WireGuardPeer& peer, bool with_ranges) {
  std::string bytes = PeerHeader(key, with_ranges ? WGPEER_F_REPLACE_ALLOWEDIPS : 0) +
                      Attribute(WGPEER_A_ENDPOINT, SocketAddress(peer.address, peer.port));
  if (!with_ranges) return bytes;
  std::string ranges;
  for (const IpRange& range : peer.allowed) {
    ranges +=
        Nested(0, Attribute(WGALLOWEDIP_A_FAMILY, BytesOf<std::uint16_t>(FamilyOf(range.first()))) +
                      Attribute(WGALLOWEDIP_A_IPADDR, range.first().Bytes()) +
                      Attribute(WGALLOWEDIP_A_CIDR_MASK, BytesOf(static_cast<std::uint8_t>(range.prefix()))));
  }
  return bytes + Nested(WGPEER_A_ALLOWEDIPS, ranges);
}

void DecodePeer(const Attributes& attributes, WireGuardPeer& peer) {
  if (const auto endpoint = ParseSocketAddress(attributes[WGPEER_A_ENDPOINT])) {
    std::tie(peer.address, peer.port) = *endpoint;
  }
  for (const std::string_view element : Elements(attributes[WGPEER_A_ALLOWEDIPS])) {
    const Attributes range(element);
    const auto first = range.Address(WGALLOWEDIP_A_IPADDR);
    const int prefix = As<std::uint8_t>(range[WGALLOWEDIP_A_CIDR_MASK]);
    if (first && prefix <= first->bits()) peer.allowed.insert(IpRange::Around(*first, prefix));
  }
}

}  // namespace

Result<std::string> LoadOrMakePrivateKey(const std::string& path) {
  Result<std::string> stored = ReadFile(path);
  if (!stored.ok() && !stored.Is(ErrorKind::kNotFound)) return stored.error();
  std::string key = std::move(stored).ValueOr("");
  if (key.size() != kWireGuardKeySize) {
    key = crypto::RandomBytes(kWireGuardKeySize);
    TRY(WriteFileAtomically(path, key, 0600));
  }
  // The kernel fixes these bits, as Curve25519 asks.
  key.front() = static_cast<char>(key.front() & 0xf8);
  key.back() = static_cast<char>((key.back() & 0x7f) | 0x40);
  return key;
}

std::vector<std::string> EncodePeerChanges(const WireGuardPeers& present, const WireGuardPeers& wanted) {
  std::vector<std::string> batches;
  const auto add = [&batches](const std::string& peer) {
    if (batches.empty() || batches.back().size() + peer.size() > kMaxPeerBytes) batches.emplace_back();
    batches.back() += Nested(0, peer);
  };
  for (const auto& [key, peer] : present) {
    if (!wanted.contains(key)) add(PeerHeader(key, WGPEER_F_REMOVE_ME));
  }
  for (const auto& [key, peer] : wanted) {
    const auto old = present.find(key);
    if (old != present.end() && old->second == peer) continue;
    add(EncodePeer(key, peer, old == present.end() || old->second.allowed != peer.allowed));
  }
  for (std::string& batch : batches) batch = Nested(WGDEVICE_A_PEERS, batch);
  return batches;
}

void DecodeDevice(std::string_view bytes, WireGuardDevice& device) {
  const Attributes attributes(bytes);
  // Only the first message has these.
  if (const auto port = attributes[WGDEVICE_A_LISTEN_PORT]; !port.empty())
    device.port = As<std::uint16_t>(port);
  if (const auto key = attributes[WGDEVICE_A_PRIVATE_KEY]; !key.empty()) device.private_key = key;
  if (const auto key = attributes[WGDEVICE_A_PUBLIC_KEY]; !key.empty()) device.public_key = key;
  // A peer's ranges may go on in the next message.
  for (const std::string_view element : Elements(attributes[WGDEVICE_A_PEERS])) {
    const Attributes peer(element);
    DecodePeer(peer, device.peers[std::string(peer[WGPEER_A_PUBLIC_KEY])]);
  }
}

Result<WireGuard> WireGuard::Open(int link) {
  TRY_ASSIGN(Fd socket, OpenSocket(NETLINK_GENERIC));
  const Answer answer = Ask(socket, GENL_ID_CTRL, NLM_F_ACK,
                            GenericHeader(CTRL_CMD_GETFAMILY, 1) +
                                Attribute(CTRL_ATTR_FAMILY_NAME, std::string(WG_GENL_NAME) + '\0'));
  if (answer.error != 0 || answer.items.empty()) {
    return SystemError("cannot find WireGuard's generic netlink family",
                       answer.error != 0 ? answer.error : EBADMSG);
  }
  const Attributes attributes(After(answer.items.front(), sizeof(genlmsghdr)));
  return WireGuard(std::move(socket), As<std::uint16_t>(attributes[CTRL_ATTR_FAMILY_ID]), link);
}

std::string WireGuard::Request(int command) const {
  return GenericHeader(command, WG_GENL_VERSION) + Attribute(WGDEVICE_A_IFINDEX, BytesOf(link_));
}

Result<WireGuardDevice> WireGuard::Read() {
  TRY_ASSIGN(const auto items,
             Dump(socket_, family_, Request(WG_CMD_GET_DEVICE), "keys and peers of WireGuard"));
  WireGuardDevice device;
  for (const std::string& item : items) DecodeDevice(After(item, sizeof(genlmsghdr)), device);
  return device;
}

Status WireGuard::SetIdentity(const std::string& private_key, int port) {
  return Change(socket_, family_, 0,
                Request(WG_CMD_SET_DEVICE) + Attribute(WGDEVICE_A_PRIVATE_KEY, private_key) +
                    Attribute(WGDEVICE_A_LISTEN_PORT, BytesOf(static_cast<std::uint16_t>(port))),
                fmt::format("cannot give WireGuard its private key and UDP port {}", port));
}

Status WireGuard::ChangePeers(const WireGuardPeers& present, const WireGuardPeers& wanted) {
  for (const std::string& peers : EncodePeerChanges(present, wanted)) {
    TRY(Change(socket_, family_, 0, Request(WG_CMD_SET_DEVICE) + peers, "cannot set the peers of WireGuard"));
  }
  return {};
}

}  // namespace slipway::node
