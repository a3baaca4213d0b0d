// Bytes as checksummed text, as in BIP 173 but of any length. age spells its keys so.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace slipway::crypto {

// In lower case, as `prefix` must be.
std::string ToBech32(std::string_view prefix, std::string_view bytes);
// nullopt unless it has this prefix, is all in one case and has the right checksum.
std::optional<std::string> FromBech32(std::string_view prefix, std::string_view text);

}  // namespace slipway::crypto
