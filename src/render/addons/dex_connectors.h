// Each of auth.providers, as a connector of Dex's.
#pragma once

#include <string>

#include "render/addons/draft.h"

namespace slipway::render {

// For any type but htpasswd.
doc::Value DexConnector(AddonDraft& draft, const doc::Value& provider);
// For htpasswd: a placeholder for Dex's staticPasswords.
doc::Value DexPasswords(AddonDraft& draft, const doc::Value& provider);
// Where in Dex's container the provider's `ca` must be.
std::string ProviderCaPath(const doc::Value& provider);

}  // namespace slipway::render
