// The pod network's firewall rules, in a table or in chains of our own: pods' traffic to the outside is
// masqueraded, and with iptables their traffic is also let through FORWARD.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/context.h"
#include "model/adoption.h"
#include "model/daemon_config.h"

namespace slipway::node {

// Replaces our rules in one transaction, which connections do not notice.
Status InstallFirewallRules(const model::NetworkConfig& config, const Context& context);
// Removes our rules from the firewall that `config` does not name.
Status RemoveOtherFirewallRules(const model::NetworkConfig& config, const Context& context);
// Starts no process.
bool HasOurNftablesTable();
// Removes our rules, and those of kube-proxy, the kubelet and host ports, from both firewalls.
Status RemoveClusterFirewallRules(const Context& context);

// See Machine::SetDetour. Its rules are apart from the pod network's, and come before kube-proxy's.
Status SetDetourRules(const model::Detour& detour, bool on, const Context& context);

// Input for `nft -f`.
std::string NftablesRules(const model::NetworkConfig& config);
// Input for `iptables-restore --noflush`, given the output of iptables-save.
std::string IptablesRules(const model::NetworkConfig& config, IpFamily family, std::string_view saved);
// The same, to remove the chains that start with one of `prefixes` and the jumps to them. Empty if there are
// none.
std::string IptablesRemoval(std::string_view saved, const std::vector<std::string>& prefixes);

}  // namespace slipway::node
