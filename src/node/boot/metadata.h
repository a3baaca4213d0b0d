// Asking a cloud's metadata service who this machine is.
#pragma once

#include "base/context.h"
#include "model/boot.h"

namespace slipway::node {

// `cloud` is aws or gce. kUnavailable while the service does not answer.
Result<model::Instance> AskMetadata(const std::string& cloud, const std::string& url, const Context& context);

}  // namespace slipway::node
