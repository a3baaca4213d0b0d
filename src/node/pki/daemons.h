// The long-running services that look after certificates.
#pragma once

#include "model/daemon_config.h"
#include "node/system.h"

namespace slipway::node {

// Answers other hosts until `context` ends. `component` is kSigner or kPeer.
Status RunPeerDaemon(const System& system, std::string_view component, const HostPort& listen,
                     const Context& context);

// Renews, spreads and serves metrics until `context` ends.
Status RunRenewerDaemon(const System& system, const model::RenewerConfig& config, const Context& context);
// At a boot, before the components start: if a certificate has run out, tries for a minute to renew it. A
// component that starts without one takes five minutes to look again.
Status RenewIfLacking(const System& system, const Context& context);

// In Prometheus' text format. `last_success` is that of Renew, in Unix seconds.
Result<std::string> ExpiryMetrics(Files& files, std::int64_t last_success);

}  // namespace slipway::node
