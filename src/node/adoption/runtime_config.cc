#include "node/adoption/runtime_config.h"

#include "base/text.h"
#include "base/utf8.h"

namespace slipway::node {
namespace {

// Without its comment, its quotes, and the spaces outside them. `depth` counts the lists that are open.
std::string Bare(std::string_view line, int& depth) {
  std::string bare;
  char quote = 0;
  for (size_t i = 0; i < line.size(); ++i) {
    const char c = line[i];
    if (quote == '"' && c == '\\' && i + 1 < line.size()) {
      bare += line[++i];
    } else if (quote != 0) {
      if (c == quote) quote = 0;
      if (quote != 0) bare += c;
    } else if (c == '#') {
      break;
    } else if (c == '"' || c == '\'') {
      quote = c;
    } else if (c == '[' || c == ']') {
      depth = std::max(0, depth + (c == '[' ? 1 : -1));
    } else if (c != ' ' && c != '\t' && c != '\r') {
      bare += c;
    }
  }
  return bare;
}

bool MayBeSecret(const std::string& key) {
  const auto has = [&](std::string_view part) { return key.find(part) != std::string::npos; };
  return (has(".auth") || has(".header")) && !key.ends_with(".username");
}

}  // namespace

std::map<std::string, std::string> ReadRuntimeConfig(std::string_view toml) {
  toml = WithoutByteOrderMark(toml);
  std::map<std::string, std::string> settings;
  std::string table;
  std::string key;
  int depth = 0;
  for (const std::string& line : Lines(toml)) {
    const bool continues = depth > 0;
    const std::string bare = Bare(line, depth);
    if (continues) {
      if (!key.empty() && !MayBeSecret(key)) settings[key] += bare;
    } else if (Trim(line).starts_with('[')) {
      table = bare + ".";
    } else if (const size_t equals = bare.find('='); equals != std::string::npos) {
      key = table + bare.substr(0, equals);
      settings[key] = MayBeSecret(key) ? "" : bare.substr(equals + 1);
    }
  }
  for (auto& [name, value] : settings) {
    if (value.ends_with(',')) value.pop_back();
  }
  return settings;
}

}  // namespace slipway::node
