// The service that a boot config starts, and the command with which a signer enters another host.
#pragma once

#include "node/boot/trust.h"
#include "node/system.h"

namespace slipway::node {

// Answers the door, asks to be admitted while the host is in no cluster and, on a signer, has `node conduct`
// run when there is work. Returns once the cluster has installed another agent, to be started again as that.
Status RunBootDaemon(Files& files, const std::function<void(std::string_view)>& log, const Context& context);

// Joins standard input and output to a login on that host, as ssh would.
Status Dial(Files& files, const IpAddress& address, const Expectation& expected, const Context& context);

}  // namespace slipway::node
