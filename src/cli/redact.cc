#include "cli/redact.h"

#include <array>

#include "base/text.h"

namespace slipway::cli {
namespace {

constexpr std::string_view kHidden = "(hidden)";
// A shorter one would be found in harmless words.
constexpr size_t kShortestPiece = 4;
constexpr std::string_view kWordEnds = " \t\r\n\"'\\,&;)}]";

// `span` gives the part to hide, from where the mark ends.
template <class Span>
void HideAfter(std::string& text, std::string_view mark, const Span& span) {
  const std::string lower = Lower(text);
  std::string cleaned;
  size_t done = 0;
  for (size_t at = lower.find(mark); at != std::string::npos; at = lower.find(mark, std::max(done, at + 1))) {
    const auto [from, to] = span(std::string_view(lower), at + mark.size());
    if (from >= std::min(to, text.size())) continue;
    cleaned.append(text, done, from - done).append(kHidden);
    done = std::min(to, text.size());
  }
  text = cleaned + text.substr(done);
}

using Span = std::pair<size_t, size_t>;

Span Word(std::string_view text, size_t at) { return {at, text.find_first_of(kWordEnds, at)}; }

Span AssignedValue(std::string_view text, size_t at) {
  const size_t sign = text.find_first_not_of("\"'\\", at);
  if (sign == std::string_view::npos || (text[sign] != '=' && text[sign] != ':')) return {};
  const size_t start = text.find_first_not_of(" \"'\\", sign + 1);
  // The cluster file only says where one comes from.
  return start == std::string_view::npos || text[start] == '{' ? Span() : Word(text, start);
}

Span Login(std::string_view text, size_t at) {
  const size_t sign = text.substr(at, text.find_first_of(" /\n\"", at) - at).rfind('@');
  return sign == std::string_view::npos ? Span() : Span(at, at + sign);
}

Span KeyBody(std::string_view text, size_t at) {
  const bool begins =
      text.substr(0, at).substr(at - std::min<size_t>(at, 40)).find("begin") != std::string_view::npos;
  return begins ? Span(at, text.find("-----end", at)) : Span();
}

Span WebToken(std::string_view text, size_t at) {
  const Span word = Word(text, at);
  return std::ranges::count(text.substr(at, word.second - at), '.') >= 2 ? word : Span();
}

}  // namespace

void Redactor::Know(std::string_view secret) {
  for (const std::string& line : Lines(secret)) {
    const std::string piece(Trim(line));
    if (piece.size() < kShortestPiece || piece.starts_with("-----")) continue;
    pieces_.insert(piece);
    // At each of the three offsets, without the letters that its neighbours have a part in.
    for (size_t offset = 0; offset < 3 && piece.size() >= 2 * kShortestPiece; ++offset) {
      const size_t first = offset == 0 ? 0 : offset + 1;
      pieces_.insert(
          Base64(std::string(offset, 'x') + piece).substr(first, (offset + piece.size()) * 4 / 3 - first));
    }
  }
}

std::string Redactor::Clean(std::string text) const {
  for (const std::string& piece : pieces_) {
    for (size_t at = text.find(piece); at != std::string::npos; at = text.find(piece, at + kHidden.size()))
      text.replace(at, piece.size(), kHidden);
  }
  HideAfter(text, "private key-----", KeyBody);
  HideAfter(text, "eyj", WebToken);
  HideAfter(text, "://", Login);
  for (const std::string_view mark : {"bearer ", "authorization: basic ", "age-secret-key-"})
    HideAfter(text, mark, Word);
  for (const std::string_view mark : {"password", "passwd", "token", "secret", "secret_key", "secret-key",
                                      "access_key", "api_key", "apikey"})
    HideAfter(text, mark, AssignedValue);
  return text;
}

}  // namespace slipway::cli
