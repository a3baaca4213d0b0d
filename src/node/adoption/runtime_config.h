// The settings in containerd's config.toml.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace slipway::node {

// By "TABLE.KEY", without quotes, and with commas between a list's items. Whatever may be a secret is empty.
// It reads TOML as containerd and the installers write it, with a key to a line.
std::map<std::string, std::string> ReadRuntimeConfig(std::string_view toml);

}  // namespace slipway::node
