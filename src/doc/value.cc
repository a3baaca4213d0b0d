#include "doc/value.h"

#include <algorithm>

namespace slipway::doc {
namespace {

template <class T, class Variant>
const T& HeldOrEmpty(const Variant& data) {
  static const T empty{};
  const T* held = std::get_if<T>(&data);
  return held != nullptr ? *held : empty;
}

}  // namespace

Value::Value() = default;
Value::Value(double number) : data_(number) {}
Value::Value(const char* text) : data_(std::string(text)) {}
Value::Value(std::string_view text) : data_(std::string(text)) {}
Value::Value(std::string text) : data_(std::move(text)) {}
Value::Value(List list) : data_(std::move(list)) {}
Value::Value(Map map) : data_(std::move(map)) {}
Value::Value(const std::vector<std::string>& texts) : data_(List(texts.begin(), texts.end())) {}
Value::Value(const Value&) = default;
Value::Value(Value&&) noexcept = default;
Value::~Value() = default;

// Both go through a temporary, since `other` may be a part of this value: `list = list["items"]`.
Value& Value::operator=(const Value& other) { return *this = Value(other); }
Value& Value::operator=(Value&& other) noexcept {
  Value taken(std::move(other));
  data_ = std::move(taken.data_);
  return *this;
}

bool Value::flag() const { return HeldOrEmpty<bool>(data_); }
std::int64_t Value::integer() const { return HeldOrEmpty<std::int64_t>(data_); }
double Value::real() const {
  return is_integer() ? static_cast<double>(integer()) : HeldOrEmpty<double>(data_);
}
const std::string& Value::text() const { return HeldOrEmpty<std::string>(data_); }
const Value::List& Value::list() const { return HeldOrEmpty<List>(data_); }
const Value::Map& Value::map() const { return HeldOrEmpty<Map>(data_); }

std::vector<std::string> Value::texts() const {
  std::vector<std::string> result;
  result.reserve(list().size());
  for (const Value& item : list()) result.push_back(item.text());
  return result;
}

const Value& Value::operator[](std::string_view key) const {
  static const Value null;
  const auto found = map().find(key);
  return found == map().end() ? null : found->second;
}

Value& Value::Member(std::string_view key) {
  if (!is_map()) data_ = Map();
  return std::get<Map>(data_)[std::string(key)];
}

void Value::Erase(std::string_view key) {
  if (is_map()) std::get<Map>(data_).erase(std::string(key));
}

void Value::Append(Value item) {
  if (!is_list()) data_ = List();
  std::get<List>(data_).push_back(std::move(item));
}

bool Value::operator==(const Value& other) const { return data_ == other.data_; }

Value Object(std::initializer_list<std::pair<std::string_view, Value>> members) {
  Value::Map map;
  for (const auto& [key, value] : members) map.insert_or_assign(std::string(key), value);
  return map;
}

Value Array(std::initializer_list<Value> items) { return Value::List(items); }

void Merge(Value& base, const Value& overlay) {
  if (!overlay.is_map()) {
    base = overlay;
    return;
  }
  if (!base.is_map()) base = Object();
  for (const auto& [key, value] : overlay.map()) {
    if (value.is_null()) {
      base.Erase(key);
    } else {
      Merge(base.Member(key), value);
    }
  }
}

bool Includes(const Value& whole, const Value& part) {
  if (part.is_map()) {
    return std::all_of(part.map().begin(), part.map().end(),
                       [&](const auto& member) { return Includes(whole[member.first], member.second); });
  }
  if (part.is_list()) {
    return std::equal(whole.list().begin(), whole.list().end(), part.list().begin(), part.list().end(),
                      Includes);
  }
  return whole == part;
}

}  // namespace slipway::doc
