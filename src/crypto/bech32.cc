#include "crypto/bech32.h"

#include <array>
#include <cstdint>

#include "base/text.h"

namespace slipway::crypto {
namespace {

constexpr std::string_view kAlphabet = "qpzry9x8gf2tvdw0s3jn54khce6mua7l";
constexpr size_t kChecksumSize = 6;

// The same bits in groups of another width. A last, partial group is filled with zeros.
std::string Regroup(std::string_view groups, int from, int to) {
  std::string result;
  std::uint32_t bits = 0;
  int count = 0;
  for (const unsigned char group : groups) {
    bits = bits << from | group;
    for (count += from; count >= to; count -= to)
      result += static_cast<char>(bits >> (count - to) & ((1U << to) - 1));
  }
  if (count > 0) result += static_cast<char>(bits << (to - count) & ((1U << to) - 1));
  return result;
}

std::string Checksum(std::string_view prefix, std::string_view groups) {
  constexpr std::array<std::uint32_t, 5> kGenerator{0x3b6a57b2, 0x26508e6d, 0x1ea119fa, 0x3d4233dd,
                                                    0x2a1462b3};
  std::uint32_t sum = 1;
  const auto add = [&](std::uint32_t group) {
    const std::uint32_t overflow = sum >> 25;
    sum = (sum & 0x1ffffff) << 5 ^ group;
    for (size_t i = 0; i < kGenerator.size(); ++i) sum ^= (overflow >> i & 1) * kGenerator[i];
  };
  for (const unsigned char c : prefix) add(c >> 5);
  add(0);
  for (const unsigned char c : prefix) add(c & 31);
  for (const unsigned char group : groups) add(group);
  for (size_t i = 0; i < kChecksumSize; ++i) add(0);
  std::string checksum;
  for (size_t i = kChecksumSize; i-- > 0;) checksum += static_cast<char>((sum ^ 1) >> (5 * i) & 31);
  return checksum;
}

}  // namespace

std::string ToBech32(std::string_view prefix, std::string_view bytes) {
  const std::string groups = Regroup(bytes, 8, 5);
  std::string text = std::string(prefix) + '1';
  for (const char group : groups + Checksum(prefix, groups)) text += kAlphabet[static_cast<size_t>(group)];
  return text;
}

std::optional<std::string> FromBech32(std::string_view prefix, std::string_view text) {
  const std::string lower = Lower(text);
  const bool mixed = lower != text && std::ranges::any_of(text, [](char c) { return c >= 'a' && c <= 'z'; });
  if (mixed || lower.size() < prefix.size() + 1 + kChecksumSize) return std::nullopt;
  std::string groups;
  for (size_t i = prefix.size() + 1; i < lower.size() - kChecksumSize; ++i)
    groups += static_cast<char>(kAlphabet.find(lower[i]) & 31);
  const std::string bytes = Regroup(groups, 5, 8).substr(0, groups.size() * 5 / 8);
  // Spelling it again checks the prefix, the alphabet, the filling and the checksum at once.
  return ToBech32(prefix, bytes) == lower ? std::optional(bytes) : std::nullopt;
}

}  // namespace slipway::crypto
