// The user of a kubeconfig that has kubectl run `slipway login`. It holds no secret, and names no file.
#pragma once

#include <string>

#include "base/result.h"
#include "cli/options.h"
#include "doc/value.h"
#include "spec/spec.h"

namespace slipway::cli {

// Completes what the command line has `given` from auth.issuer or from one of apiServer.oidc.
Result<LoginOptions> ChooseLogin(const spec::Spec& spec, LoginOptions given);
doc::Value LoginUser(const LoginOptions& login);
// What the user of that context, or of the current one, logs in with. Of several files, the first to have a
// name counts, as for kubectl.
Result<LoginOptions> FindLogin(const std::vector<std::string>& kubeconfigs, std::string context_name);

}  // namespace slipway::cli
