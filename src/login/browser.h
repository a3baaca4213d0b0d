// The person's own browser.
#pragma once

#include <string>

#include "base/result.h"

namespace slipway::login {

// Starts the program in $BROWSER, or else on a desktop xdg-open, and leaves it running. kNotFound if there
// is neither.
Status OpenInBrowser(const std::string& url);

}  // namespace slipway::login
