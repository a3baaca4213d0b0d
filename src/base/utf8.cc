#include "base/utf8.h"

#include <array>

namespace slipway {
namespace {

// The first character that needs one, two and three continuation bytes.
constexpr std::array<char32_t, 3> kSmallest{0x80, 0x800, 0x10000};

}  // namespace

std::optional<char32_t> TakeUtf8(std::string_view& text) {
  const auto lead = static_cast<unsigned char>(text.front());
  text.remove_prefix(1);
  if (lead < 0x80) return lead;
  const size_t more = lead >= 0xf0 ? 3 : lead >= 0xe0 ? 2 : 1;
  if (lead < 0xc0 || lead > 0xf4 || text.size() < more) return std::nullopt;
  char32_t character = lead & (0x3fU >> more);
  for (const char byte : text.substr(0, more)) {
    if (!IsUtf8Continuation(byte)) return std::nullopt;
    character = character << 6 | (static_cast<unsigned char>(byte) & 0x3fU);
  }
  const bool surrogate = character >= 0xd800 && character <= 0xdfff;
  if (character < kSmallest[more - 1] || character > 0x10ffff || surrogate) return std::nullopt;
  text.remove_prefix(more);
  return character;
}

void AppendUtf8(std::string& text, char32_t character) {
  int more = 0;
  for (const char32_t smallest : kSmallest) more += character >= smallest ? 1 : 0;
  const unsigned lead = more == 0 ? 0 : 0xff80U >> more;
  text += static_cast<char>(lead | character >> (6 * more));
  while (more-- > 0) text += static_cast<char>(0x80 | (character >> (6 * more) & 0x3f));
}

}  // namespace slipway
