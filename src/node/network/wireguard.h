// The keys and peers of a WireGuard link, through generic netlink. A key is its bytes, not base64.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "base/address.h"
#include "base/fd.h"

namespace slipway::node {

inline constexpr size_t kWireGuardKeySize = 32;

struct WireGuardPeer {
  IpAddress address;
  int port = 0;
  std::set<IpRange> allowed;
  bool operator==(const WireGuardPeer&) const = default;
};
// By public key.
using WireGuardPeers = std::map<std::string, WireGuardPeer>;

struct WireGuardDevice {
  std::string private_key, public_key;  // Empty until one is set.
  int port = 0;
  WireGuardPeers peers;
};

// Gives the key as the kernel will report it. A file that is missing or damaged gets a new one.
Result<std::string> LoadOrMakePrivateKey(const std::string& path);

class WireGuard {
 public:
  static Result<WireGuard> Open(int link);

  Result<WireGuardDevice> Read();
  Status SetIdentity(const std::string& private_key, int port);
  // Peers that stay keep their sessions, even if their address or ranges change.
  Status ChangePeers(const WireGuardPeers& present, const WireGuardPeers& wanted);

 private:
  WireGuard(Fd socket, int family, int link) : socket_(std::move(socket)), family_(family), link_(link) {}
  std::string Request(int command) const;

  Fd socket_;
  int family_;
  int link_;
};

// The WGDEVICE_A_PEERS attributes that turn `present` into `wanted`, one for each message.
std::vector<std::string> EncodePeerChanges(const WireGuardPeers& present, const WireGuardPeers& wanted);
// Adds what the attributes of one message of a dump say.
void DecodeDevice(std::string_view bytes, WireGuardDevice& device);

}  // namespace slipway::node
