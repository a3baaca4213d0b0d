// The %XX of URLs.
#pragma once

#include <string>
#include <string_view>

namespace slipway {

// Escapes all but letters, digits, "-._~" and the characters of `keep`.
std::string PercentEncode(std::string_view text, std::string_view keep = {});
// A percent sign that two hex digits do not follow stays as it is.
std::string PercentDecode(std::string_view text);

}  // namespace slipway
