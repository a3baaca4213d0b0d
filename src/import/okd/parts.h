// The parts of the importer of OKD's master-config.yaml.
#pragma once

#include "import/input_keys.h"

namespace slipway::imports::okd {

// The masters and etcd's members.
void MapHosts(Conversion& conversion, const InputKey& master);
// Its oauthConfig. Comes after the routing subdomain.
void MapLogins(Conversion& conversion, const InputKey& oauth);

}  // namespace slipway::imports::okd
