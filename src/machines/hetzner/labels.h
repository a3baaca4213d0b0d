// The labels that say whose a resource is and what it is for. They are all the state that Slipway has there.
#pragma once

#include <string>

#include "doc/value.h"
#include "model/cloud.h"

namespace slipway::machines::hetzner {

inline constexpr int kLabelFormat = 1;
inline constexpr std::string_view kFormatLabel = "slipway.dev/format";
inline constexpr std::string_view kClusterLabel = "slipway.dev/cluster";
inline constexpr std::string_view kIdLabel = "slipway.dev/id";
inline constexpr std::string_view kByNameLabel = "slipway.dev/by-name";  // See Cloud::by_name.
inline constexpr std::string_view kNameLabel = "slipway.dev/name";       // Among the cluster's of its kind.
inline constexpr std::string_view kSlotLabel = "slipway.dev/slot";
inline constexpr std::string_view kAddressLabel = "slipway.dev/address";
inline constexpr std::string_view kReverseLabel = "slipway.dev/reverse-dns";  // Otherwise that is left alone.
inline constexpr std::string_view kFreshLabel = "slipway.dev/fresh";          // See Server::fresh.
inline constexpr std::string_view kLoginLabel = "slipway.dev/login";
inline constexpr std::string_view kControlPlaneLabel = "slipway.dev/control-plane";
inline constexpr std::string_view kWorkerLabel = "slipway.dev/worker";
inline constexpr std::string_view kBalancesLabel = "slipway.dev/balances";  // api or ingress

doc::Value OwnLabels(const model::Cloud& cloud);
// Selects the servers behind that kind of load balancer.
std::string TargetSelector(const std::string& cluster_id, bool for_api);

// A public key is too long for one label. Both take it as known_hosts has it: "TYPE BASE64".
void SetHostKey(doc::Value& labels, const std::string& key);
// Empty if the labels hold none that can be read.
std::string HostKeyOf(const doc::Value& labels);

}  // namespace slipway::machines::hetzner
