#include "hetzner/labels.h"

#include <cctype>

#include "base/text.h"
#include "hetzner/refusal.h"

namespace slipway::fake::cloud {
namespace {

bool IsAlphanumeric(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0; }

bool IsWord(std::string_view text, size_t longest, std::string_view inside) {
  return !text.empty() && text.size() <= longest && IsAlphanumeric(text.front()) &&
         IsAlphanumeric(text.back()) &&
         std::ranges::all_of(text, [&](char c) { return IsAlphanumeric(c) || Contains(inside, c); });
}

bool IsKey(std::string_view key) {
  const size_t slash = key.find('/');
  if (slash == std::string_view::npos) return IsPlainName(key, 63);
  return IsHostName(key.substr(0, slash), 253) && IsPlainName(key.substr(slash + 1), 63);
}

bool IsValue(std::string_view value) { return value.empty() || IsPlainName(value, 63); }

}  // namespace

bool IsPlainName(std::string_view text, size_t longest) { return IsWord(text, longest, "-_."); }

bool IsHostName(std::string_view text, size_t longest) {
  return !text.empty() && text.size() <= longest &&
         std::ranges::all_of(Split(text, '.'), [](const std::string& part) { return IsWord(part, 63, "-"); });
}

doc::Value LabelsIn(const doc::Value& body) {
  for (const auto& [key, value] : body["labels"].map()) {
    if (!IsKey(key) || key.starts_with("hetzner.cloud/")) throw Invalid("labels", "bad key " + key);
    if (!value.is_text() || !IsValue(value.text())) throw Invalid("labels", "bad value of " + key);
  }
  return body["labels"].map();
}

Selector::Selector(std::string_view text) : text_(text) {
  if (text.empty()) return;
  size_t start = 0;
  bool in_brackets = false;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '(' || text[i] == ')') in_brackets = text[i] == '(';
    if (text[i] != ',' || in_brackets) continue;
    terms_.push_back(ParseTerm(Trim(text.substr(start, i - start))));
    start = i + 1;
  }
  terms_.push_back(ParseTerm(Trim(text.substr(start))));
}

Selector::Term Selector::ParseTerm(std::string_view text) {
  Term term;
  if (const size_t open = text.find('('); open != std::string_view::npos && text.ends_with(')')) {
    const std::vector<std::string> words = Words(text.substr(0, open));
    if (words.size() == 2 && (words[1] == "in" || words[1] == "notin")) term.key = words[0];
    term.negated = Contains(words, "notin");
    for (const std::string& value : Split(text.substr(open + 1, text.size() - open - 2), ','))
      term.values.emplace_back(Trim(value));
  } else if (const size_t equals = text.find('='); equals != std::string_view::npos) {
    std::string_view key = text.substr(0, equals);
    std::string_view value = text.substr(equals + 1);
    term.negated = key.ends_with('!');
    if (term.negated) key.remove_suffix(1);
    if (!term.negated && value.starts_with('=')) value.remove_prefix(1);
    term.key = Trim(key);
    term.values.emplace_back(Trim(value));
  } else {
    term.negated = text.starts_with('!');
    term.key = text.substr(term.negated ? 1 : 0);
  }
  if (!IsKey(term.key) || !std::ranges::all_of(term.values, IsValue))
    throw Invalid("label_selector", "cannot read '" + std::string(text) + "'");
  return term;
}

bool Selector::Matches(const doc::Value& labels) const {
  return std::ranges::all_of(terms_, [&](const Term& term) {
    const doc::Value& value = labels[term.key];
    return term.negated != (value.is_text() && (term.values.empty() || Contains(term.values, value.text())));
  });
}

}  // namespace slipway::fake::cloud
