#include "hetzner/schema.h"

#include <fmt/core.h>

#include <array>
#include <mutex>

#include "base/text.h"
#include "doc/json.h"

namespace slipway::fake::cloud {
namespace {

using doc::Value;

enum Type : unsigned { kNull = 1, kBoolean = 2, kInteger = 4, kReal = 8, kText = 16, kList = 32, kMap = 64 };

unsigned TypesNamed(const Value& names) {
  static constexpr std::array<std::pair<std::string_view, unsigned>, 7> kTypes{{{"null", kNull},
                                                                                {"boolean", kBoolean},
                                                                                {"integer", kInteger},
                                                                                {"number", kInteger | kReal},
                                                                                {"string", kText},
                                                                                {"array", kList},
                                                                                {"object", kMap}}};
  unsigned types = 0;
  for (const auto& [name, type] : kTypes) {
    if (names.text() == name || Contains(names.texts(), name)) types |= type;
  }
  return types;
}

Type TypeOf(const Value& value) {
  if (value.is_text()) return kText;
  if (value.is_map()) return kMap;
  if (value.is_list()) return kList;
  if (value.is_integer()) return kInteger;
  if (value.is_real()) return kReal;
  return value.is_bool() ? kBoolean : kNull;
}

// Kept for the life of the process. Null for a pattern that is beyond POSIX, which then goes unchecked.
const regex_t* Compiled(const std::string& pattern) {
  static std::mutex mutex;
  static auto& known = *new std::map<std::string, std::optional<regex_t>>;
  const std::lock_guard lock(mutex);
  const auto [entry, is_new] = known.try_emplace(pattern);
  std::optional<regex_t>& regex = entry->second;
  if (is_new && regcomp(&regex.emplace(), pattern.c_str(), REG_EXTENDED | REG_NOSUB) != 0) regex.reset();
  return regex ? &*regex : nullptr;
}

}  // namespace

// Spelt out only when there is something to report.
struct Schema::Place {
  const Place* parent = nullptr;
  std::string_view key;  // Empty for an item of a list.
  size_t index = 0;

  std::string ToString() const {
    if (parent == nullptr) return std::string(key);
    return parent->ToString() + (key.empty() ? fmt::format("[{}]", index) : fmt::format(".{}", key));
  }
};

Schema::Schema(const Value& description) { Add(description); }

// The parts of an allOf are merged, so that each knows the members of the others.
void Schema::Add(const Value& description) {
  const auto add_to = [](std::unique_ptr<Schema>& schema, const Value& part) {
    if (schema) {
      schema->Add(part);
    } else {
      schema = std::make_unique<Schema>(part);
    }
  };
  for (const auto& [keyword, value] : description.map()) {
    if (keyword == "type") types_ &= TypesNamed(value);
    if (keyword == "enum") choices_ = value.list();
    if (keyword == "minimum") minimum_ = value.real();
    if (keyword == "maximum") maximum_ = value.real();
    if (keyword == "minLength" || keyword == "minItems") shortest_ = value.integer();
    if (keyword == "maxLength" || keyword == "maxItems") longest_ = value.integer();
    if (keyword == "pattern") pattern_ = Compiled(value.text());
    if (keyword == "items") add_to(items_, value);
    if (keyword == "additionalProperties" && value.is_map()) add_to(other_members_, value);
  }
  for (const Value& name : description["required"].list()) required_.push_back(name.text());
  for (const auto& [name, member] : description["properties"].map()) add_to(members_[name], member);
  for (const Value& part : description["allOf"].list()) Add(part);
  for (const Value& alternative : description["oneOf"].list()) alternatives_.emplace_back(alternative);
}

std::vector<Mismatch> Schema::Check(const Value& value, std::string_view name) const {
  std::vector<Mismatch> found;
  Check(value, {.key = name}, found);
  return found;
}

Value Schema::FromTexts(const std::vector<std::string>& texts) const {
  if (items_ || texts.size() != 1) {
    Value list = doc::Array();
    for (const std::string& text : texts) list.Append(items_ ? items_->FromTexts({text}) : Value(text));
    return list;
  }
  const std::string& text = texts.front();
  if ((types_ & kText) != 0) return text;
  if (const auto number = ParseInteger(text)) return *number;
  return text == "true" || text == "false" ? Value(text == "true") : Value(text);
}

std::string Schema::Problem(const Value& value) const {
  const Type type = TypeOf(value);
  if ((types_ & type) == 0) return type == kNull ? "may not be null" : "has the wrong type";
  if (type == kNull) return "";
  if (!choices_.empty() && !Contains(choices_, value)) return "is none of " + doc::ToJson(choices_);
  if (type == kInteger || type == kReal) {
    if (minimum_ && value.real() < *minimum_) return fmt::format("is less than {}", *minimum_);
    if (maximum_ && value.real() > *maximum_) return fmt::format("is more than {}", *maximum_);
  }
  if (type == kText || type == kList) {
    const size_t size = type == kText ? value.text().size() : value.list().size();
    if (shortest_ && size < *shortest_) return fmt::format("is shorter than {}", *shortest_);
    if (longest_ && size > *longest_) return fmt::format("is longer than {}", *longest_);
  }
  if (type == kText && pattern_ != nullptr && regexec(pattern_, value.text().c_str(), 0, nullptr, 0) != 0)
    return "does not match its pattern";
  return "";
}

void Schema::Check(const Value& value, const Place& place, std::vector<Mismatch>& found) const {
  if (std::string problem = Problem(value); !problem.empty()) {
    found.push_back({place.ToString(), std::move(problem)});
  } else if (!alternatives_.empty()) {
    CheckAlternatives(value, place, found);
  } else if (value.is_map()) {
    CheckMembers(value, place, found);
  } else if (items_) {
    size_t index = 0;
    for (const Value& item : value.list()) items_->Check(item, {.parent = &place, .index = index++}, found);
  }
}

void Schema::CheckMembers(const Value& value, const Place& place, std::vector<Mismatch>& found) const {
  for (const std::string& name : required_) {
    if (!value.map().contains(name)) found.push_back({Place{&place, name}.ToString(), "is required"});
  }
  for (const auto& [name, member] : value.map()) {
    const Place inner{&place, name};
    if (const auto known = members_.find(name); known != members_.end()) {
      known->second->Check(member, inner, found);
    } else if (other_members_) {
      other_members_->Check(member, inner, found);
    } else if (!members_.empty()) {
      found.push_back({inner.ToString(), "is unknown"});
    }
  }
}

// The document's alternatives exclude each other. If none fits, the nearest is the one to complain about.
void Schema::CheckAlternatives(const Value& value, const Place& place, std::vector<Mismatch>& found) const {
  std::optional<std::vector<Mismatch>> nearest;
  for (const Schema& alternative : alternatives_) {
    std::vector<Mismatch> mismatches;
    alternative.Check(value, place, mismatches);
    if (mismatches.empty()) return;
    if (!nearest || mismatches.size() < nearest->size()) nearest = std::move(mismatches);
  }
  found.insert(found.end(), nearest->begin(), nearest->end());
}

}  // namespace slipway::fake::cloud
