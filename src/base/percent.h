// The %XX of URLs.
#pragma once

#include <string>
#include <string_view>

namespace slipway {

// A percent sign that two hex digits do not follow stays as it is.
std::string PercentDecode(std::string_view text);

}  // namespace slipway
