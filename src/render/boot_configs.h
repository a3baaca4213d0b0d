// Ignition and cloud-init configs, which hold only what starts the agent and the user's own files and units.
#pragma once

#include <map>
#include <string>

#include "spec/spec.h"

namespace slipway::render {

// What must stay the same from one rendering to the next. Secret.
struct BootKeys {
  static constexpr int kFormat = 1;

  int format = kFormat;
  std::string token_key;
  std::string bootstrap_key;
  std::map<std::string, std::string> tokens;  // By claim. Signing again would give other bytes.

  static void Fields(auto& self, auto&& field) {
    field("format", self.format), field("tokenKey", self.token_key),
        field("bootstrapKey", self.bootstrap_key), field("tokens", self.tokens);
  }
};

enum class BootFormat { kIgnition, kCloudInit };
constexpr std::array<std::string_view, 2> EnumNames(BootFormat /*tag*/) { return {"ignition", "cloud-init"}; }

inline constexpr size_t kLongestBootConfig = size_t{32} << 10;
inline constexpr std::string_view kPlaceholderAgentUrl = "https://agent-url.invalid/slipway";

// By path: hosts/NAME and pools/NAME, with .ign or .yaml. Adds to `keys` whatever they lack.
Result<std::map<std::string, std::string>> BootConfigs(const spec::Spec& spec, BootFormat format,
                                                       const std::string& agent_sha256, BootKeys& keys);

}  // namespace slipway::render
