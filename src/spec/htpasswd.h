// Apache's file of passwords, as far as Dex can check them.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "base/result.h"

namespace slipway::spec {

// Each user's bcrypt hash, by name. An error gives the line's number, and never what is on it.
Result<std::map<std::string, std::string>> ReadHtpasswd(std::string_view text);
// The same users as sorted lines, and nothing else.
Result<std::string> CleanHtpasswd(std::string_view text);

}  // namespace slipway::spec
