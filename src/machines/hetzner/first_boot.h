// How a new server comes to be trusted.
//
// Its user data gives it a host key that we made, so the first login knows whom to expect. Any pod may read
// user data, so that login only fetches a key which the server makes itself. The server's labels then name
// that one instead, and the first is removed, all before anything is installed.
#pragma once

#include <string>
#include <vector>

#include "base/address.h"

namespace slipway::machines::hetzner {

inline constexpr std::string_view kFirstKeyType = "ecdsa-sha2-nistp256";
inline constexpr std::string_view kLastingKeyType = "ssh-ed25519";

struct FirstKey {
  std::string secret;  // PEM
  std::string known;   // As known_hosts has it.
};
Result<FirstKey> MakeFirstKey();

struct FirstBoot {
  bool flatcar = false;
  FirstKey key;
  std::vector<std::string> logins;   // Public keys. cloud-init gets them from Hetzner.
  std::optional<IpAddress> gateway;  // For a server that has no other default route.
};
// For cloud-init, or for Flatcar's Ignition. Refused if it is longer than Hetzner takes.
Result<std::string> UserData(const FirstBoot& boot);

// Both are run as root, and can be repeated. The first prints the lasting key, which ReadLastingKey finds.
extern const std::string_view kMakeLastingKey;
extern const std::string_view kDropFirstKey;
Result<std::string> ReadLastingKey(const std::string& output);
// Fails as a login that may work later does, until the server has its private address, which comes by DHCP.
std::string CheckNetworkScript(const IpAddress& address);

// With its length before it, as SSH encodes it.
std::string SshString(std::string_view bytes);

}  // namespace slipway::machines::hetzner
