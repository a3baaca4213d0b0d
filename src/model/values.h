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
// What follows each leaf in its file.
inline std::string ChainValue(Ca ca) { return CaValue(ca, "chain"); }
// The trust bundle with an intermediate CA's issuers, for pods and people. No server may take its clients
// from it, since those issuers sign for others too.
inline std::string PublishedValue(Ca ca) { return CaValue(ca, "published"); }
inline constexpr std::string_view kServiceAccountKeyValue = "service-account/key";
inline constexpr std::string_view kServiceAccountPublicValue = "service-account/public";
// Changes once every API server signs with a new key. A kubelet then restarts, and gives its pods new tokens.
inline constexpr std::string_view kTokenSeriesValue = "service-account/series";
// The one that Secrets are written with, and the list of all that they may be read with.
inline constexpr std::string_view kEncryptionKeyValue = "encryption/key";
inline constexpr std::string_view kEncryptionKeysValue = "encryption/keys";
// An adopted cluster has the API server's whole list of providers instead, and what it encrypts besides
// Secrets.
inline constexpr std::string_view kEncryptionProvidersValue = "encryption/providers";
inline constexpr std::string_view kOtherEncryptionValue = "encryption/other-resources";
inline constexpr std::string_view kCfsslKeyValue = "cfssl/key";
// With provider boot: a model::SignersKey.
inline constexpr std::string_view kSignersKeyValue = "boot/signers-key";

// Whether it gives the power to issue certificates, so that only a signer may hold it.
inline bool IsSigningSecret(std::string_view name) {
  return name == kCfsslKeyValue || name == kSignersKeyValue ||
         (name.starts_with("ca/") && name.ends_with("key"));
}
// Whether any host of the cluster may be told it.
inline bool IsPublicValue(std::string_view name) {
  return name == kTokenSeriesValue ||
         (name.starts_with("ca/") && (name.ends_with("/trust") || name.ends_with("/certificate")));
}

// These come from the host itself; all others are the cluster's, and change only by a rotation.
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
