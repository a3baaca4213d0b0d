#include "cli/folding.h"

#include <fmt/core.h>

#include "base/text.h"
#include "base/utf8.h"

namespace slipway::cli {
namespace {

constexpr size_t kNamedOfMany = 3;
constexpr std::string_view kNameCharacters = "abcdefghijklmnopqrstuvwxyz0123456789-";

bool IsDigit(char c) { return c >= '0' && c <= '9'; }
bool InName(char c) { return kNameCharacters.find(c) != std::string_view::npos; }

// Takes "a, b and c" off the front.
std::vector<std::string> TakeNames(std::string_view& text) {
  std::vector<std::string> names;
  for (;;) {
    names.emplace_back(text.substr(0, text.find_first_not_of(kNameCharacters)));
    text.remove_prefix(names.back().size());
    const size_t gap = text.starts_with(", ") ? 2 : text.starts_with(" and ") ? 5 : 0;
    if (gap == 0 || gap == text.size() || !InName(text[gap])) return names;
    text.remove_prefix(gap);
  }
}

}  // namespace

std::string NameSome(const std::vector<std::string>& names, size_t most) {
  if (names.size() <= std::max(most, kNamedOfMany + 1)) return Join(names, ", ");
  return fmt::format("{} and {} more", Join({names.begin(), names.begin() + kNamedOfMany}, ", "),
                     names.size() - kNamedOfMany);
}

std::string FoldLists(std::string_view text) {
  std::string folded;
  while (!text.empty()) {
    if (!InName(text[0])) {
      folded += text[0];
      text.remove_prefix(1);
      continue;
    }
    const std::string_view from = text;
    const std::vector<std::string> names = TakeNames(text);
    if (names.size() > kFewHosts) {
      folded += NameSome(names, kFewHosts);
    } else {
      folded += from.substr(0, from.size() - text.size());
    }
  }
  return folded;
}

std::string Shorten(std::string_view text, size_t bytes) {
  if (text.size() <= bytes) return std::string(text);
  size_t head = bytes / 2;
  size_t tail = text.size() - head;
  while (head > 0 && IsUtf8Continuation(text[head])) --head;
  while (tail < text.size() && IsUtf8Continuation(text[tail])) ++tail;
  return fmt::format("{} [...] {}", text.substr(0, head), text.substr(tail));
}

std::string WithoutWords(std::string text, const std::vector<std::string>& words) {
  for (const std::string& word : words) {
    if (word.empty()) continue;
    for (size_t at = text.find(word); at != std::string::npos; at = text.find(word, at + 1)) {
      const size_t end = at + word.size();
      if ((at == 0 || !InName(text[at - 1])) && (end == text.size() || !InName(text[end])))
        text.replace(at, word.size(), "*");
    }
  }
  return text;
}

std::string WithoutNumbers(std::string_view text) {
  std::vector<std::string> words = Words(text);
  std::erase_if(words, [](const std::string& word) { return std::ranges::any_of(word, IsDigit); });
  return Join(words, " ");
}

}  // namespace slipway::cli
