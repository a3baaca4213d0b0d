// Names of the values that only the world knows. Desired state refers to them and never holds them; a host
// fills them in as it writes a file.
#pragma once

#include <array>
#include <map>
#include <string>
#include <string_view>

namespace slipway::model {

enum class Ca { kKubernetes, kEtcd, kFrontProxy, kServices };
constexpr std::array<std::string_view, 4> EnumNames(Ca /*tag*/) {
  return {"kubernetes", "etcd", "front-proxy", "services"};
}
inline constexpr std::array kAllCas{Ca::kKubernetes, Ca::kEtcd, Ca::kFrontProxy, Ca::kServices};

// A CA's signing pair and the bundle that verifiers trust are apart, since they differ during a rotation.
inline std::string CaValue(Ca ca, std::string_view part) {
  return "ca/" + std::string(EnumNames(ca).at(static_cast<size_t>(ca))) + "/" + std::string(part);
}
inline std::string TrustValue(Ca ca) { return CaValue(ca, "trust"); }
inline std::string CaCertificateValue(Ca ca) { return CaValue(ca, "certificate"); }
inline std::string CaKeyValue(Ca ca) { return CaValue(ca, "key"); }
inline constexpr std::string_view kServiceAccountKeyValue = "service-account/key";
inline constexpr std::string_view kServiceAccountPublicValue = "service-account/public";
inline constexpr std::string_view kEncryptionKeyValue = "encryption/key";

// These come from the host itself; all others are the cluster's, made once when it is founded.
inline constexpr std::string_view kHostValuePrefix = "host/";
inline constexpr std::string_view kResolverValue = "host/resolver";
// The MTU of the link that has the host's first address, and what is left of it inside VXLAN.
inline constexpr std::string_view kLinkMtuValue = "host/link-mtu";
inline constexpr std::string_view kVxlanMtuValue = "host/vxlan-mtu";
inline constexpr std::string_view kWireGuardMtuValue = "host/wireguard-mtu";

// These come from the operator's files and environment, and may be secret. "given/KEY" or "given/KEY/WHICH".
inline constexpr std::string_view kGivenPrefix = "given/";

// By name. Holds secrets: it goes only into the agent's protocol and a host's own store.
using Values = std::map<std::string, std::string>;

}  // namespace slipway::model
