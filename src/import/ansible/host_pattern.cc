#include "import/ansible/host_pattern.h"

#include <algorithm>

#include "base/text.h"

namespace slipway::imports::ansible {
namespace {

constexpr size_t kNowhere = std::string_view::npos;
constexpr size_t kMaxPatternBytes = 512;
constexpr std::string_view kLetters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

std::optional<int> Digits(std::string_view text) {
  if (text.size() > 9 || text.find_first_not_of("0123456789") != kNowhere) return std::nullopt;
  return ParseInteger(text);
}

// Those outside the ranges, or nullopt if a bracket closes none.
std::optional<size_t> CountColons(std::string_view text) {
  size_t colons = 0;
  bool in_range = false;
  for (const char character : text) {
    if (character == ']' && !in_range) return std::nullopt;
    if (character == '[' || character == ']') in_range = character == '[';
    if (character == ':' && !in_range) ++colons;
  }
  return colons;
}

// An IPv6 address has a port only when it is in brackets.
std::optional<int> TakePort(std::string_view& text) {
  const size_t colon = text.rfind(':');
  const std::optional<int> port = colon == kNowhere ? std::nullopt : Digits(text.substr(colon + 1));
  if (!port) return std::nullopt;
  const std::string_view host = text.substr(0, colon);
  const bool bracketed = host.size() > 2 && host.starts_with('[') && host.ends_with(']');
  if (bracketed && CountColons(host.substr(1, host.size() - 2)).value_or(1) != 1) {
    text = host.substr(1, host.size() - 2);
  } else if (CountColons(host) == 0U) {
    text = host;
  } else {
    return std::nullopt;
  }
  return port;
}

Error TooMany() { return Refused("the range stands for more than {} hosts", kMaxHosts); }

// `range` is what lies between the brackets.
Result<std::vector<std::string>> Members(std::string_view range) {
  std::vector<std::string> bounds = Split(range, ':');
  if (bounds.size() == 2) bounds.emplace_back("1");
  if (bounds.size() != 3 || bounds[1].empty())
    return Refused("a range of hosts is [FIRST:LAST] or [FIRST:LAST:STEP]");
  const std::string first = bounds[0].empty() ? "0" : bounds[0];
  const std::string& last = bounds[1];
  const int step = Digits(bounds[2]).value_or(0);
  if (step == 0) return Refused("the step of a range must be a number above 0");

  std::vector<std::string> members;
  const auto letter = [](const std::string& bound) {
    return bound.size() == 1 ? kLetters.find(bound) : kNowhere;
  };
  if (letter(first) != kNowhere && letter(last) != kNowhere) {
    if (letter(first) > letter(last)) return Refused("the range ends before it begins");
    for (size_t at = letter(first); at <= letter(last); at += step) members.emplace_back(1, kLetters[at]);
    return members;
  }
  const std::optional<int> from = Digits(first), to = Digits(last);
  if (!from || !to) return Refused("a range goes between two letters, or two numbers of at most 9 digits");
  const size_t width = first.starts_with('0') ? first.size() : 1;
  if (width > 1 && last.size() != width)
    return Refused("the ends of a range with leading zeros must have the same length");
  for (int number = *from; number <= *to; number += step) {
    if (members.size() == kMaxHosts) return TooMany();
    members.push_back(fmt::format("{:0{}}", number, width));
  }
  return members;
}

}  // namespace

Result<HostPattern> ExpandHostPattern(std::string_view text) {
  if (text.size() > kMaxPatternBytes)
    return Refused("a host's name is longer than {} bytes", kMaxPatternBytes);
  HostPattern pattern{.names = {""}, .port = TakePort(text)};
  if (text.empty()) return Refused("a host has no name");
  for (size_t open = text.find('['); open != kNowhere; open = text.find('[')) {
    const size_t close = text.find(']', open);
    if (close == kNowhere) return Refused("the '[' of a range is never closed");
    TRY_ASSIGN(const auto members, Members(text.substr(open + 1, close - open - 1)));
    if (pattern.names.size() * members.size() > kMaxHosts) return TooMany();
    std::vector<std::string> longer;
    for (const std::string& name : pattern.names) {
      for (const std::string& member : members)
        longer.push_back(name + std::string(text.substr(0, open)) + member);
    }
    pattern.names = std::move(longer);
    text.remove_prefix(close + 1);
  }
  for (std::string& name : pattern.names) name += text;
  return pattern;
}

}  // namespace slipway::imports::ansible
