// What the API makes of those who log in through Dex, and what they may do.
#pragma once

#include <string>
#include <vector>

#include "render/builder.h"

namespace slipway::render {

// The ID under which Dex knows one of auth.providers, and names it in its tokens.
std::string ConnectorId(const doc::Value& provider);
// What a token must have been asked for with, for the API servers to take it.
std::vector<std::string> DexScopes();
// An entry of `jwt` in the API server's authentication file. Null without auth.issuer.
doc::Value DexAuthenticator(Builder& builder);

// One for each of auth.roles.
std::vector<model::Object> RoleBindings(const Cluster& cluster);

}  // namespace slipway::render
