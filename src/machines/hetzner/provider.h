// The `hetzner` provider: servers, their network and their load balancers on Hetzner Cloud.
#pragma once

#include "machines/hetzner/servers.h"
#include "machines/provider.h"

namespace slipway::machines::hetzner {

// Contacts nothing until it is used. `cache` is a folder for files that can be made again.
std::unique_ptr<Provider> Open(const spec::Spec& spec, clients::HetznerTransport transport, Shell shell,
                               const std::string& cache);

}  // namespace slipway::machines::hetzner
