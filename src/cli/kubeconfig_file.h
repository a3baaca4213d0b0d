// Adding to a kubeconfig that a person already has.
#pragma once

#include <string>

#include "base/result.h"
#include "doc/value.h"

namespace slipway::cli {

// The first file of $KUBECONFIG, or else ~/.kube/config.
Result<std::string> UsualKubeconfig();

// Its cluster, user and context take the place of any of the same names, and become the current ones. All
// else stays, but for comments. A file that is no kubeconfig, or has another cluster under that name, is
// refused and left alone.
Status MergeIntoFile(const doc::Value& config, const std::string& path);

}  // namespace slipway::cli
