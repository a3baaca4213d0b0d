#include "import/terraform/arguments.h"

#include <algorithm>

#include "base/text.h"
#include "import/secrecy.h"

namespace slipway::imports::terraform {
namespace {

using Kind = Input::Kind;

// Of one variable, at any depth. It leaves room for a thousand machines.
constexpr size_t kMostItems = 5000;

bool IsNull(const Input& input) { return input.kind == Kind::kScalar && input.scalar.is_null(); }

size_t CountItems(const Input& input) {
  size_t count = input.children.size();
  for (const Input& child : input.children) count += CountItems(child);
  return count;
}

bool IsEmpty(const Input& input) {
  return input.kind != Kind::kOpaque && input.children.empty() && TextOf(input.scalar).empty();
}

Result<doc::Value> ReadTextValue(const Input& input, Type type) {
  if (input.kind == Kind::kOpaque) return Refused("it cannot be evaluated: {}", input.why_opaque);
  if (input.kind != Kind::kScalar) return Refused("it is a list or a map, where one value belongs");
  std::string text = TextOf(input.scalar);
  if (text.find("PRIVATE KEY") != std::string::npos)
    return Refused("it holds a private key, which is never printed");
  if (type != Type::kUrl && WithoutLogins(text) != text)
    return Refused("it holds a login, which is never printed");
  // A heredoc ends in a newline, which only a text of several lines means.
  if (const std::string_view line = Trim(text); line.find('\n') == std::string_view::npos) return line;
  return text;
}

Status Flatten(const Input& input, doc::Value& texts) {
  if (input.kind == Kind::kList) {
    for (const Input& item : input.children) TRY(Flatten(item, texts));
    return {};
  }
  if (input.kind == Kind::kMap) return Refused("it has a map, where a list of texts belongs");
  TRY_ASSIGN(doc::Value text, ReadTextValue(input, Type::kText));
  if (!text.text().empty()) texts.Append(std::move(text));
  return {};
}

// A list, a map and a secret give only whether they hold anything.
Result<doc::Value> Read(const Input& input, Type type) {
  if (type == Type::kSecret) return !IsEmpty(input);
  if (CountItems(input) > kMostItems) return Refused("it has more than {} items", kMostItems);
  if (type == Type::kTexts) {
    doc::Value texts = doc::Array();
    TRY(Flatten(input, texts));
    return texts;
  }
  if ((type == Type::kList || type == Type::kMap) && input.kind != Kind::kOpaque) {
    const bool empty = IsEmpty(input);
    if (!empty && input.kind != (type == Type::kList ? Kind::kList : Kind::kMap))
      return Refused("it is not a {}", type == Type::kList ? "list" : "map");
    return !empty;
  }
  TRY_ASSIGN(doc::Value value, ReadTextValue(input, type));
  const std::string& text = value.text();
  if (type == Type::kFlag) {
    if (text == "true" || text == "1") return true;
    if (text == "false" || text == "0") return false;
    return Refused("it is neither true nor false");
  }
  if (type != Type::kNumber) return value;
  if (const auto number = ParseInteger(text)) return *number;
  return Refused("it is not a whole number");
}

}  // namespace

Argument::Argument(Conversion& conversion, Variable* variable, const Input* input, Source source, Type type,
                   doc::Value fallback)
    : conversion_(&conversion),
      variable_(variable),
      input_(input),
      source_(std::move(source)),
      given_(input != nullptr && !IsNull(*input)) {
  if (!given_) {
    value_ = std::move(fallback);
  } else if (Result<doc::Value> value = Read(*input, type); value.ok()) {
    value_ = std::move(*value);
  } else {
    Lose(value.error().message);
  }
}

std::vector<Argument> Argument::Members(Type type) const {
  std::vector<Argument> members;
  if (!reportable()) return members;
  for (const Input& child : input_->children) {
    const std::string key = input_->kind == Kind::kList ? fmt::format("{}[{}]", source_.key, members.size())
                                                        : fmt::format("{}.{}", source_.key, child.name);
    members.emplace_back(*conversion_, variable_, &child, Source{key, child.place}, type, doc::Value());
  }
  return members;
}

Argument Argument::Member(std::string_view name, Type type) const {
  const Input* member = reportable() ? input_->Find(name) : nullptr;
  Source source{fmt::format("{}.{}", source_.key, name), member != nullptr ? member->place : Place()};
  return {*conversion_, variable_, member, std::move(source), type, {}};
}

void Argument::RefuseMembersBut(std::string_view words) const {
  for (const Argument& member : Members(Type::kSecret)) {
    if (!Contains(Words(words), member.name())) member.Unsupported("Slipway knows no such member");
  }
}

void Argument::Record(std::string_view key) const {
  variable_->to.emplace(key);
  if (!is_member()) variable_->reported = true;
}

void Argument::To(std::string_view key, doc::Value value, std::string note) const {
  if (!reportable()) return conversion_->Fill(key, std::move(value), std::move(note));
  conversion_->Map(source_, key, std::move(value), std::move(note));
  Record(key);
}

void Argument::To(std::string_view key) const {
  if (!known()) return;
  if (value_.is_text() && !has_text()) return Obsolete("it is empty");
  To(key, value_);
}

void Argument::ToOrGap(std::string_view key, std::string_view what, std::string default_comment) const {
  if (known() && (has_text() || !value_.is_text()))
    return To(key, value_, given() ? "" : std::move(default_comment));
  Obsolete("it is empty");
  conversion_->Fill(key, Gap(what));
}

void Argument::ToItem(std::string_view key, doc::Value item, std::string note) const {
  if (!reportable()) return;
  conversion_->MapItem(source_, key, std::move(item), std::move(note));
  Record(key);
}

void Argument::Used(std::string_view key, std::string note) const {
  if (!reportable()) return;
  conversion_->Used(source_, key, std::move(note));
  Record(key);
}

void Argument::Obsolete(std::string reason) const {
  if (!reportable()) return;
  conversion_->Obsolete(source_, std::move(reason));
  if (!is_member()) variable_->reported = true;
}

void Argument::Unsupported(std::string reason) const {
  if (reportable()) Lose(std::move(reason));
}

void Argument::Lose(std::string reason) const {
  conversion_->Unsupported(source_, std::move(reason));
  (is_member() ? variable_->lost_members : variable_->reported) = true;
}

Arguments::Arguments(Conversion& conversion, std::string module, std::vector<Variable> variables)
    : conversion_(&conversion), module_(std::move(module)), variables_(std::move(variables)) {}

bool Arguments::Has(std::string_view names) const {
  const std::vector<std::string> words = Words(names);
  return std::ranges::any_of(variables_, [&](const Variable& variable) {
    return Contains(words, variable.input.name) && !IsNull(variable.input);
  });
}

std::string Arguments::Peek(std::string_view name) const {
  for (const Variable& variable : variables_) {
    if (variable.input.name == name) return variable.input.scalar.text();
  }
  return "";
}

Argument Arguments::Take(std::string_view name, Type type, doc::Value fallback) {
  taken_.emplace(name);
  for (Variable& variable : variables_) {
    if (variable.input.name == name)
      return {*conversion_, &variable, &variable.input, variable.source, type, std::move(fallback)};
  }
  return {*conversion_, nullptr, nullptr, {}, type, std::move(fallback)};
}

void Arguments::PassOver(std::span<const PassedOver> table) {
  for (const PassedOver& row : table) {
    const std::vector<std::string> names = Words(row.names);
    for (Variable& variable : variables_) {
      const Input& input = variable.input;
      if (variable.reported || taken_.contains(input.name) || !Contains(names, input.name)) continue;
      variable.reported = true;
      if (row.status == KeyStatus::kObsolete) {
        conversion_->Obsolete(variable.source, std::string(row.reason));
      } else if (IsEmpty(input)) {
        conversion_->Obsolete(variable.source, "it is empty");
      } else {
        conversion_->Unsupported(variable.source, std::string(row.reason));
      }
    }
  }
}

void Arguments::Finish(std::string_view tool) {
  for (Variable& variable : variables_) {
    if (std::exchange(variable.reported, true)) continue;
    if (!taken_.contains(variable.input.name)) {
      conversion_->Unsupported(variable.source, fmt::format("{} {}", tool, kUnknownVariable));
    } else if (!variable.to.empty()) {
      for (const std::string& key : variable.to) conversion_->Used(variable.source, key);
    } else if (variable.lost_members) {
      conversion_->Unsupported(variable.source, "none of its members is carried over");
    } else if (IsNull(variable.input)) {
      conversion_->Obsolete(variable.source, "it is null, which stands for the default");
    } else if (IsEmpty(variable.input)) {
      conversion_->Obsolete(variable.source, "it is empty");
    } else {
      conversion_->Obsolete(variable.source, "with the other variables as they are, it has no effect here");
    }
  }
}

}  // namespace slipway::imports::terraform
