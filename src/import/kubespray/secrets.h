// Keeps secrets from everything that maps a variable, so that none can be printed.
#pragma once

#include <string_view>

#include "import/input.h"

namespace slipway::imports::kubespray {

// Stands for the password in a proxy's URL, and for any part of that URL which cannot be evaluated.
inline constexpr std::string_view kHidden = "\x01";

// Whether the name says that the value is a secret.
bool IsSecret(std::string_view name, const Input& value);
// Makes opaque what has such a name, a URL with a login or a query, and a private key.
void HideSecrets(Input& value);
// For a proxy's URL, whose user is kept.
void HidePassword(Input& url);

}  // namespace slipway::imports::kubespray
