#include "import/ansible/scalars.h"

#include <fmt/core.h>

#include <charconv>
#include <cstdlib>
#include <limits>

#include "base/text.h"

namespace slipway::imports::ansible {
namespace {

constexpr size_t kNowhere = std::string_view::npos;
constexpr std::string_view kDigits = "0123456789_";

bool MadeOf(std::string_view text, std::string_view characters) {
  return text.find_first_not_of(characters) == kNowhere;
}
bool StartsWithDigit(std::string_view text) { return !text.empty() && text[0] >= '0' && text[0] <= '9'; }
bool IsOneOf(std::string_view text, std::initializer_list<std::string_view> words) {
  return Contains(words, text);
}

std::string WithoutUnderscores(std::string_view text) {
  std::string digits(text);
  std::erase(digits, '_');
  return digits;
}

// One that does not fit in 64 bits is left as text, which prints the same.
std::optional<doc::Value> Whole(std::string_view text, int base) {
  const std::string digits = WithoutUnderscores(text);
  const char* const end = digits.data() + digits.size();
  std::int64_t number = 0;
  const std::from_chars_result read = std::from_chars(digits.data(), end, number, base);
  if (digits.starts_with('-') || read.ec != std::errc() || read.ptr != end) return std::nullopt;
  return number;
}

doc::Value Real(std::string_view text) { return std::strtod(WithoutUnderscores(text).c_str(), nullptr); }

std::optional<doc::Value> BaseSixty(std::string_view text) {
  const size_t point = std::min(text.find('.'), text.size());
  const std::string_view fraction = text.substr(point);
  const std::vector<std::string> parts = Split(text.substr(0, point), ':');
  if (point > 18 || !MadeOf(parts[0], kDigits)) return std::nullopt;
  if (fraction.empty() ? text.starts_with('0') : !MadeOf(fraction.substr(1), kDigits)) return std::nullopt;
  std::int64_t number = 0;
  for (const std::string& part : parts) {
    const std::optional<doc::Value> digit = Whole(part, 10);
    if (!digit) return std::nullopt;
    if (&part != parts.data() && (part.size() > 2 || Contains(part, '_') || digit->integer() > 59))
      return std::nullopt;
    number = number * 60 + digit->integer();
  }
  return fraction.empty() ? number : Real(std::to_string(number).append(fraction));
}

std::optional<doc::Value> YamlNumber(std::string_view text) {
  if (IsOneOf(text, {".inf", ".Inf", ".INF"})) return std::numeric_limits<double>::infinity();
  if (!StartsWithDigit(text.substr(text.starts_with('.') ? 1 : 0))) return std::nullopt;
  if (text.starts_with("0x") || text.starts_with("0b")) return Whole(text.substr(2), text[1] == 'x' ? 16 : 2);
  if (Contains(text, ':')) return BaseSixty(text);
  const size_t point = text.find('.');
  if (point == kNowhere) return Whole(text, text.starts_with('0') ? 8 : 10);
  std::string_view fraction = text.substr(point + 1);
  if (const size_t mark = fraction.find_first_of("eE"); mark != kNowhere) {
    const std::string_view exponent = fraction.substr(mark + 1);
    if (exponent.size() < 2 || !MadeOf(exponent.substr(0, 1), "+-") ||
        !MadeOf(exponent.substr(1), "0123456789"))
      return std::nullopt;
    fraction = fraction.substr(0, mark);
  }
  if (!MadeOf(text.substr(0, point), kDigits) || !MadeOf(fraction, kDigits)) return std::nullopt;
  return Real(text);
}

// An underscore stands only between two of them.
bool ArePythonDigits(std::string_view text) {
  return StartsWithDigit(text) && MadeOf(text, kDigits) && !text.ends_with('_') &&
         text.find("__") == kNowhere;
}

}  // namespace

doc::Value YamlScalar(const std::string& text) {
  if (IsOneOf(text, {"", "~", "null", "Null", "NULL"})) return {};
  if (IsOneOf(text, {"yes", "Yes", "YES", "true", "True", "TRUE", "on", "On", "ON"})) return true;
  if (IsOneOf(text, {"no", "No", "NO", "false", "False", "FALSE", "off", "Off", "OFF"})) return false;
  const bool has_sign = text[0] == '-' || text[0] == '+';
  const std::optional<doc::Value> number = YamlNumber(std::string_view(text).substr(has_sign ? 1 : 0));
  if (!number || (has_sign && text[1] == '.' && StartsWithDigit(text.substr(2)))) return text;
  if (text[0] != '-') return *number;
  return number->is_integer() ? doc::Value(-number->integer()) : doc::Value(-number->real());
}

std::optional<doc::Value> PythonNumber(std::string_view text) {
  const std::string prefix = Lower(text.substr(0, 2));
  if (IsOneOf(prefix, {"0x", "0o", "0b"})) {
    if (text.ends_with('_') || text.find("__") != kNowhere) return std::nullopt;
    return Whole(text.substr(2), prefix == "0x" ? 16 : prefix == "0o" ? 8 : 2);
  }
  if (ArePythonDigits(text))
    return text.starts_with('0') && !MadeOf(text, "0_") ? std::nullopt : Whole(text, 10);

  const size_t mark = text.find_first_of("eE");
  if (mark != kNowhere) {
    const std::string_view exponent = text.substr(mark + 1);
    if (!ArePythonDigits(exponent.substr(exponent.starts_with('+') || exponent.starts_with('-') ? 1 : 0)))
      return std::nullopt;
  }
  const std::vector<std::string> parts = Split(text.substr(0, mark), '.');
  const auto sound = [](const std::string& part) { return part.empty() || ArePythonDigits(part); };
  if (parts.size() > 2 || Join(parts, "").empty() || !std::ranges::all_of(parts, sound)) return std::nullopt;
  return Real(text);
}

std::string Rendered(const doc::Value& scalar) {
  if (scalar.is_bool()) return scalar.flag() ? "True" : "False";
  if (scalar.is_integer()) return std::to_string(scalar.integer());
  if (!scalar.is_real()) return scalar.text();
  const std::string text = fmt::format("{}", scalar.real());
  return MadeOf(text, "-0123456789") ? text + ".0" : text;
}

bool IsTrue(const doc::Value& scalar) { return IsOneOf(Lower(Rendered(scalar)), {"true", "yes", "on", "1"}); }

void MakeOpaque(Input& input, std::string_view why) {
  input = {
      .kind = Input::Kind::kOpaque, .name = input.name, .place = input.place, .why_opaque = std::string(why)};
}

}  // namespace slipway::imports::ansible
