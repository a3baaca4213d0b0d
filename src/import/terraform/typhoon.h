// What the parts of the importer of Typhoon share.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/address.h"
#include "base/units.h"
#include "import/terraform/arguments.h"

namespace slipway::imports::terraform {

// Which of Typhoon's modules it is, and from when: their defaults have changed over the years.
struct TyphoonModule {
  // kBootstrap is terraform-render-bootstrap, which makes no machines.
  enum class Platform { kBootstrap, kBareMetal, kAws, kAzure, kDigitalOcean, kGoogle };

  Platform platform = Platform::kBootstrap;
  bool flatcar = false;
  // Typhoon's releases have the number of their Kubernetes.
  Version release;
  bool release_is_named = false;  // Or else it is what the variables suggest.
};

TyphoonModule IdentifyTyphoon(const Arguments& cluster, const std::vector<Arguments>& pools);

// One of api_servers or etcd_servers: a name, or in the first releases a URL.
std::optional<HostPort> ServerOf(std::string_view server, int port);

// The provider, and all pools.
void MapTyphoonMachines(Conversion& conversion, const TyphoonModule& module, Arguments& cluster,
                        std::vector<Arguments>& pools);

std::span<const PassedOver> TyphoonPassesOver();

}  // namespace slipway::imports::terraform
