#include "doc/yaml_1_1.h"

#include <array>
#include <cmath>
#include <utility>

#include "base/text.h"

namespace slipway::doc {
namespace {

// YAML allows this at the start of a line nowhere else, not even inside a text.
bool StartsDocument(std::string_view rest) {
  return rest.starts_with("---") && (rest.size() == 3 || Contains(std::string_view(" \t\n"), rest[3]));
}

}  // namespace

Value ScalarOfYaml11(const YamlNode& scalar) {
  constexpr std::array kTrue{"yes", "Yes", "YES", "on", "On", "ON"};
  constexpr std::array kFalse{"no", "No", "NO", "off", "Off", "OFF"};
  constexpr size_t kMostOctalDigits = 20;
  const std::string& text = scalar.text;
  if (scalar.plain) {
    if (Contains(kTrue, text) || Contains(kFalse, text)) return Contains(kTrue, text);
    if (text.starts_with('0') && text.size() < kMostOctalDigits &&
        text.find_first_not_of("01234567") == std::string::npos)
      return std::stoll(text, nullptr, 8);
  }
  Value value = ToValue(scalar);
  return std::isfinite(value.real()) ? value : text;
}

YamlDocument TakeYamlDocument(YamlDocument& rest) {
  const std::string_view all = rest.text;
  const size_t above = rest.lines_above;
  // Directives belong to the document that follows them.
  bool in_directives = all.starts_with('%');
  size_t end = 0;
  do {
    end = std::min(all.find('\n', end), all.size() - 1) + 1;
    ++rest.lines_above;
  } while (end < all.size() && (!StartsDocument(all.substr(end)) || std::exchange(in_directives, false)));
  rest.text.remove_prefix(end);
  return {all.substr(0, end), above};
}

}  // namespace slipway::doc
