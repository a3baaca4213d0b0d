// `slipway node projects FILE`: the webhook on every control-plane host, and the controllers on the one that
// leads.
#pragma once

#include <string>

#include "controllers/backoff.h"

namespace slipway::controllers {

// Until the context ends. FILE is a model::ProjectsConfig.
Status RunProjects(const std::string& config_file, const Log& log, const Context& context);

}  // namespace slipway::controllers
