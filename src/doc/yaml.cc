#include "doc/yaml.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/text.h"
#include "base/utf8.h"
#include "doc/yaml_tree.h"

namespace slipway::doc {
namespace {

// YAML looks no further than 1,024 characters for the colon after a key.
constexpr size_t kLongestSimpleKey = 1000;

bool IsLetter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

// Only what is plainly safe: numbers, dates and indicators all start with something other than a letter.
bool CanBePlain(std::string_view text) {
  constexpr std::array<std::string_view, 9> kTyped{"y",   "n",    "yes",   "no",  "on",
                                                   "off", "true", "false", "null"};
  constexpr std::string_view kSafe = "0123456789 _-./:=@+";
  if (text.empty() || !(IsLetter(text.front()) || text.front() == '/')) return false;
  if (text.back() == ' ' || text.back() == ':' || text.find(": ") != std::string_view::npos) return false;
  return !Contains(kTyped, Lower(text)) &&
         std::all_of(text.begin(), text.end(), [&](char c) { return IsLetter(c) || Contains(kSafe, c); });
}

bool CanBeLiteralBlock(std::string_view text) {
  return text.find('\n') != std::string_view::npos && text.front() != ' ' && text.front() != '\n' &&
         text.back() != ' ' && !text.ends_with("\n\n") && text.find(" \n") == std::string_view::npos &&
         std::all_of(text.begin(), text.end(), [](char c) { return c == '\n' || (c >= ' ' && c <= '~'); });
}

std::string DoubleQuoted(std::string_view text) {
  std::string quoted = "\"";
  while (!text.empty()) {
    const char32_t c = TakeUtf8(text).value_or(0xfffd);
    if (c == '"' || c == '\\') {
      quoted += {'\\', static_cast<char>(c)};
    } else if (c == '\n' || c == '\t') {
      quoted += c == '\n' ? "\\n" : "\\t";
    } else if (c < 0x20 || (c >= 0x7f && c <= 0xa0) || c == 0x2028 || c == 0x2029 || c == 0xfeff ||
               c == 0xfffe || c == 0xffff) {
      quoted += fmt::format("\\u{:04x}", static_cast<unsigned>(c));
    } else {
      AppendUtf8(quoted, c);
    }
  }
  return quoted + '"';
}

std::string OneLine(std::string_view text) {
  return CanBePlain(text) ? std::string(text) : DoubleQuoted(text);
}

std::string Real(double number) {
  if (std::isnan(number)) return ".nan";
  if (std::isinf(number)) return number < 0 ? "-.inf" : ".inf";
  std::string text = fmt::format("{}", number);
  // YAML 1.1 wants the point even before an exponent.
  if (!Contains(text, '.')) text.insert(std::min(text.find('e'), text.size()), ".0");
  return text;
}

std::string Scalar(const Value& value) {
  if (value.is_text()) return OneLine(value.text());
  if (value.is_bool()) return value.flag() ? "true" : "false";
  if (value.is_integer()) return std::to_string(value.integer());
  if (value.is_real()) return Real(value.real());
  if (value.is_null()) return "null";
  return value.is_list() ? "[]" : "{}";
}

bool IsBlock(const Value& value) { return !value.list().empty() || !value.map().empty(); }

// The first line goes where `out` ends; further lines are indented by `indent`.
void Write(const Value& value, size_t indent, std::string& out) {
  const std::string margin(indent, ' ');
  if (indent > 0 && CanBeLiteralBlock(value.text())) {
    out += value.text().ends_with('\n') ? "|\n" : "|-\n";
    for (const std::string& line : Lines(value.text())) out += line.empty() ? "\n" : margin + line + "\n";
  } else if (!IsBlock(value)) {
    out += Scalar(value) + "\n";
  }
  bool first = true;
  for (const Value& item : value.list()) {
    out += std::exchange(first, false) ? "- " : margin + "- ";
    Write(item, indent + 2, out);
  }
  for (const auto& [key, member] : value.map()) {
    if (!std::exchange(first, false)) out += margin;
    const std::string name = OneLine(key);
    out += name.size() > kLongestSimpleKey ? fmt::format("? {}\n{}:", name, margin) : name + ":";
    out += IsBlock(member) ? "\n  " + margin : " ";
    Write(member, indent + 2, out);
  }
}

}  // namespace

Result<Value> ParseYaml(std::string_view text) {
  const YamlFile file = ReadYaml(text, "");
  if (!file.diagnostics.has_errors()) return ToValue(*file.root);
  const LocatedDiagnostic first = file.diagnostics.Sorted().front();
  if (!first.where) return Refused("{}", first.message);
  return Refused("line {}, column {}: {}", first.line, first.column, first.message);
}

std::string ToYaml(const Value& value) {
  std::string out;
  Write(value, 0, out);
  return out;
}

}  // namespace slipway::doc
