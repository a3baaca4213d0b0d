// The file that `init` writes.
#pragma once

#include <string>

#include "base/units.h"

namespace slipway::spec {

struct Starter {
  std::string name;
  std::string id;
  Version kubernetes_version;
  std::string provider = "local";  // Or "ssh" or "hetzner".
  std::string backup_recipient;    // Empty for no backups.
};

// Short and commented. The arguments are quoted as needed but not judged: LoadText accepts the result if
// they are valid, and otherwise says what is wrong with them.
std::string StarterFile(const Starter& starter);

}  // namespace slipway::spec
