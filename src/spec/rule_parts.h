// What the rules are written with.
#pragma once

#include <algorithm>

#include "base/diagnostic.h"
#include "base/text.h"
#include "spec/setting.h"

namespace slipway::spec {

using Verdict = std::optional<Problem>;

inline Problem Wrong(std::string_view text, std::string_view what, std::string_view hint) {
  return {fmt::format("{} {}", Quoted(text), what), std::string(hint)};
}

inline bool IsDigit(char c) { return c >= '0' && c <= '9'; }
inline bool IsLowerOrDigit(char c) { return IsDigit(c) || (c >= 'a' && c <= 'z'); }
inline bool IsUpper(char c) { return c >= 'A' && c <= 'Z'; }
inline bool IsAlphanumeric(char c) { return IsLowerOrDigit(c) || IsUpper(c); }
inline bool IsControl(char c) { return static_cast<unsigned char>(c) < 0x20 || c == 0x7f; }
inline bool HasAnyOf(std::string_view text, std::string_view characters) {
  return text.find_first_of(characters) != std::string_view::npos;
}

inline bool MadeOf(std::string_view text, bool (*basic)(char), std::string_view others = "") {
  return std::all_of(text.begin(), text.end(), [&](char c) { return basic(c) || Contains(others, c); });
}

// Not empty, and only letters, digits and `others`.
inline bool IsToken(std::string_view text, std::string_view others) {
  return !text.empty() && MadeOf(text, IsAlphanumeric, others);
}

inline Verdict Require(bool holds, std::string_view text, std::string_view what, std::string_view hint = "") {
  return holds ? Verdict() : Wrong(text, what, hint);
}

}  // namespace slipway::spec
