// Structs to and from the tree. A struct lists its members once:
//
//   struct File {
//     std::string path;
//     int mode = 0644;
//     static void Fields(auto& self, auto&& field) { field("path", self.path), field("mode", self.mode); }
//   };
//
// An enum is stored by name, from a function `EnumNames(E)` beside it. Decoding leaves a missing member at
// its default and passes over an unknown one, so that members can be added without a new format version.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "base/result.h"
#include "base/shared.h"
#include "doc/json.h"
#include "doc/value.h"

namespace slipway::doc {
namespace internal {

template <class T, template <class...> class Template>
inline constexpr bool kIs = false;
template <template <class...> class Template, class... Args>
inline constexpr bool kIs<Template<Args...>, Template> = true;

// Addresses, ranges and versions are stored as people write them.
template <class T>
concept Spelt = requires(const T& item) {
  item.ToString();
  T::Parse(std::string_view());
};

}  // namespace internal

template <class E>
  requires std::is_enum_v<E>
std::string_view NameOf(E item) {
  return EnumNames(item).at(static_cast<size_t>(item));
}

template <class E>
std::optional<E> EnumNamed(std::string_view name) {
  const auto names = EnumNames(E{});
  for (size_t i = 0; i < names.size(); ++i) {
    if (names[i] == name) return static_cast<E>(i);
  }
  return std::nullopt;
}

template <class T>
Value Encode(const T& item) {
  if constexpr (std::is_enum_v<T>) {
    return NameOf(item);
  } else if constexpr (internal::kIs<T, std::optional>) {
    return item ? Encode(*item) : Value();
  } else if constexpr (internal::kIs<T, Shared>) {
    return Encode(*item);
  } else if constexpr (internal::kIs<T, std::vector>) {
    Value list = Array();
    for (const auto& element : item) list.Append(Encode(element));
    return list;
  } else if constexpr (internal::kIs<T, std::map>) {
    Value map = Object();
    for (const auto& [key, element] : item) map.Set(key, Encode(element));
    return map;
  } else if constexpr (internal::Spelt<T>) {
    return item.ToString();
  } else if constexpr (std::is_constructible_v<Value, const T&>) {
    return Value(item);
  } else {
    Value map = Object();
    T::Fields(item, [&map](std::string_view name, const auto& member) {
      if (Value encoded = Encode(member); !encoded.is_null()) map.Set(name, std::move(encoded));
    });
    return map;
  }
}

// False if the value has the wrong shape; `where` then gets the path to the member at fault.
template <class T>
bool DecodeInto(const Value& value, T& item, std::string& where) {
  if constexpr (std::is_same_v<T, Value>) {
    item = value;
    return true;
  } else if constexpr (std::is_same_v<T, bool>) {
    item = value.flag();
    return value.is_bool();
  } else if constexpr (std::is_integral_v<T>) {
    item = static_cast<T>(value.integer());
    return value.is_integer() && std::in_range<T>(value.integer());
  } else if constexpr (std::is_same_v<T, std::string>) {
    item = value.text();
    return value.is_text();
  } else if constexpr (std::is_enum_v<T>) {
    const auto named = EnumNamed<T>(value.text());
    if (named) item = *named;
    return named.has_value();
  } else if constexpr (internal::kIs<T, std::optional>) {
    return value.is_null() || DecodeInto(value, item.emplace(), where);
  } else if constexpr (internal::kIs<T, Shared>) {
    return DecodeInto(value, item.Edit(), where);
  } else if constexpr (internal::kIs<T, std::vector>) {
    item.clear();
    for (const Value& element : value.list()) {
      if (!DecodeInto(element, item.emplace_back(), where)) return false;
    }
    return value.is_list();
  } else if constexpr (internal::kIs<T, std::map>) {
    for (const auto& [key, element] : value.map()) {
      if (!DecodeInto(element, item[key], where)) return false;
    }
    return value.is_map();
  } else if constexpr (internal::Spelt<T>) {
    const auto parsed = T::Parse(value.text());
    if (parsed.ok()) item = *parsed;
    return parsed.ok();
  } else {
    bool valid = value.is_map();
    T::Fields(item, [&](std::string_view name, auto& member) {
      if (!valid || value[name].is_null() || DecodeInto(value[name], member, where)) return;
      valid = false;
      where.insert(0, "." + std::string(name));
    });
    return valid;
  }
}

template <class T>
Result<T> Decode(const Value& value) {
  T item{};
  std::string where;
  if (!DecodeInto(value, item, where))
    return Refused("unexpected value at '{}'", where.empty() ? "." : where);
  return item;
}

template <class T>
Result<T> DecodeJson(std::string_view text) {
  TRY_ASSIGN(const Value value, ParseJson(text));
  return Decode<T>(value);
}

}  // namespace slipway::doc
