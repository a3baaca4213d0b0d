#include "import/ansible/python_literal.h"

#include <cctype>
#include <charconv>
#include <map>
#include <optional>

#include "base/text.h"
#include "base/utf8.h"
#include "import/ansible/scalars.h"

namespace slipway::imports::ansible {
namespace {

// Each function gives nullopt or false for what is no literal.
class LiteralReader {
 public:
  LiteralReader(std::string_view text, const Place& place) : rest_(text), place_(place) {}

  std::optional<Input> Whole() {
    std::optional<Input> value = Sequence(kEnd, 0);
    return value && Next() == kEnd && (rest_.empty() || rest_[0] == '#') ? value : std::nullopt;
  }

 private:
  static constexpr char kEnd = '\0';

  char Next() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t"), rest_.size()));
    return rest_.empty() || rest_[0] == '#' ? kEnd : rest_[0];
  }

  bool Take(char character) {
    if (Next() != character) return false;
    if (character != kEnd) rest_.remove_prefix(1);
    return true;
  }

  Input Scalar(doc::Value value) const { return {.place = place_, .scalar = std::move(value)}; }

  // Outside square brackets it takes a comma to make a list.
  std::optional<Input> Sequence(char close, size_t depth) {
    Input list{.kind = Input::Kind::kList, .place = place_};
    bool comma = true;
    while (!Take(close)) {
      std::optional<Input> item = comma ? Item(depth + 1) : std::nullopt;
      if (!item) return std::nullopt;
      list.children.push_back(std::move(*item));
      comma = Take(',');
    }
    if (close == kEnd && list.children.empty()) return std::nullopt;
    if (close != ']' && list.children.size() == 1 && !comma) return std::move(list.children[0]);
    return list;
  }

  std::optional<Input> Dict(size_t depth) {
    Input map{.kind = Input::Kind::kMap, .place = place_};
    std::map<std::string, size_t> positions;
    for (bool comma = true; !Take('}'); comma = Take(',')) {
      const std::optional<Input> key = comma ? Item(depth + 1) : std::nullopt;
      if (!key || key->kind != Input::Kind::kScalar || !Take(':')) return std::nullopt;
      std::optional<Input> value = Item(depth + 1);
      if (!value) return std::nullopt;
      value->name = Rendered(key->scalar);
      const auto [position, added] = positions.emplace(value->name, map.children.size());
      if (added) map.children.emplace_back();
      map.children[position->second] = std::move(*value);
    }
    return map;
  }

  std::optional<Input> Item(size_t depth) {
    if (depth > kMaxInputDepth) return std::nullopt;
    if (Take('[')) return Sequence(']', depth);
    if (Take('(')) return Sequence(')', depth);
    if (Take('{')) return Dict(depth);
    if (AtString()) {
      std::string text;
      while (AtString()) {
        if (!AppendString(text)) return std::nullopt;
      }
      return Scalar(std::move(text));
    }
    const bool negative = Take('-');
    const bool has_sign = negative || Take('+');
    const std::string_view word = Word();
    if (!has_sign && word == "None") return Scalar({});
    if (!has_sign && (word == "True" || word == "False")) return Scalar(word == "True");
    const std::optional<doc::Value> number = PythonNumber(word);
    if (!number) return std::nullopt;
    if (!negative) return Scalar(*number);
    return Scalar(number->is_integer() ? doc::Value(-number->integer()) : doc::Value(-number->real()));
  }

  std::string_view Word() {
    Next();
    size_t size = 0;
    for (; size < rest_.size(); ++size) {
      const char character = rest_[size];
      const bool exponents_sign = (character == '+' || character == '-') && size > 0 &&
                                  (rest_[size - 1] == 'e' || rest_[size - 1] == 'E');
      if (std::isalnum(static_cast<unsigned char>(character)) == 0 && character != '_' && character != '.' &&
          !exponents_sign)
        break;
    }
    const std::string_view word = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return word;
  }

  bool AtString() {
    const size_t quote = Contains(std::string_view("rRuU"), Next()) ? 1 : 0;
    return quote < rest_.size() && (rest_[quote] == '"' || rest_[quote] == '\'');
  }

  bool AppendString(std::string& text) {
    const bool raw = Take('r') || Take('R');
    if (!raw && !Take('u')) Take('U');
    std::string quote(3, rest_[0]);
    if (!rest_.starts_with(quote)) quote.resize(1);
    rest_.remove_prefix(quote.size());
    while (!rest_.starts_with(quote)) {
      if (rest_.size() < 2) return false;
      const size_t size = rest_[0] == '\\' ? 2 : 1;
      const std::string_view piece = rest_.substr(0, size);
      rest_.remove_prefix(size);
      if (size == 1 || raw) {
        text += piece;
      } else if (!AppendEscape(piece[1], text)) {
        return false;
      }
    }
    rest_.remove_prefix(quote.size());
    return true;
  }

  bool AppendEscape(char letter, std::string& text) {
    constexpr std::string_view kLetters = "\\'\"abfnrtv", kMeanings = "\\'\"\a\b\f\n\r\t\v";
    const size_t hex_digits = letter == 'x' ? 2 : letter == 'u' ? 4 : letter == 'U' ? 8 : 0;
    if (const size_t known = kLetters.find(letter); known != std::string_view::npos) {
      text += kMeanings[known];
    } else if (hex_digits > 0) {
      const std::string_view digits = rest_.substr(0, hex_digits);
      std::uint32_t code = 0;
      const char* const end = std::from_chars(digits.data(), digits.data() + digits.size(), code, 16).ptr;
      if (static_cast<size_t>(end - digits.data()) != hex_digits || code > 0x10ffff) return false;
      rest_.remove_prefix(hex_digits);
      AppendUtf8(text, code);
    } else if (letter >= '0' && letter <= '7') {
      char32_t code = letter - '0';
      for (int more = 0; more < 2 && !rest_.empty() && rest_[0] >= '0' && rest_[0] <= '7'; ++more) {
        code = code * 8 + (rest_[0] - '0');
        rest_.remove_prefix(1);
      }
      AppendUtf8(text, code);
    } else {
      text += {'\\', letter};
    }
    return true;
  }

  std::string_view rest_;
  const Place& place_;
};

}  // namespace

Input ReadPythonLiteral(std::string_view text, const Place& place) {
  return LiteralReader(text, place).Whole().value_or(Input{.place = place, .scalar = text});
}

}  // namespace slipway::imports::ansible
