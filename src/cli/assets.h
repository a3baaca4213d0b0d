// `render --assets`: a folder with all the keys, certificates and kubeconfigs that the cluster file calls
// for.
#pragma once

#include <string>

#include "model/desired.h"
#include "spec/spec.h"

namespace slipway::cli {

// No key that is in the folder is ever replaced or removed, and a certificate only if it no longer fits or is
// due. Gives how many files it has written.
Result<size_t> WriteAssets(const spec::Spec& spec, const model::Desired& desired, const std::string& folder,
                           const Context& context);

}  // namespace slipway::cli
