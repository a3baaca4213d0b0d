// Reading, and adding to, a kubeconfig that a person already has.
#pragma once

#include <string>
#include <vector>

#include "base/result.h"
#include "doc/value.h"

namespace slipway::cli {

inline constexpr std::string_view kCredentialApi = "client.authentication.k8s.io/v1";

// The files of $KUBECONFIG, or else ~/.kube/config.
Result<std::vector<std::string>> UsualKubeconfigs();
// The first of them.
Result<std::string> UsualKubeconfig();
// Null if there is no such file, or it is empty.
Result<doc::Value> ReadKubeconfig(const std::string& path);

// Its cluster, user and context take the place of any of the same names, and become the current ones. All
// else stays, but for comments. A file that is no kubeconfig, or has another cluster under that name, is
// refused and left alone.
Status MergeIntoFile(const doc::Value& config, const std::string& path);

}  // namespace slipway::cli
