// The one tree that JSON and YAML are read into and written from.
#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace slipway::doc {

// Reading never fails: a missing key or another type gives null, false, zero or empty, which is how etcd and
// Kubernetes mean an absent field. Keys are sorted, so that equal values are written as equal bytes.
class Value {
 public:
  using List = std::vector<Value>;
  using Map = std::map<std::string, Value, std::less<>>;

  Value();
  Value(std::same_as<bool> auto flag) : data_(flag) {}
  template <std::integral T>
    requires(!std::same_as<T, bool>)
  Value(T number) : data_(static_cast<std::int64_t>(number)) {}
  Value(double number);
  Value(const char* text);
  Value(std::string_view text);
  Value(std::string text);
  Value(List list);
  Value(Map map);
  Value(const std::vector<std::string>& texts);
  // Out of line: these are recursive, and would otherwise be compiled into every file.
  Value(const Value&);
  Value(Value&&) noexcept;
  Value& operator=(const Value&);
  Value& operator=(Value&&) noexcept;
  ~Value();

  bool is_null() const { return data_.index() == 0; }
  bool is_bool() const { return std::holds_alternative<bool>(data_); }
  bool is_integer() const { return std::holds_alternative<std::int64_t>(data_); }
  bool is_real() const { return std::holds_alternative<double>(data_); }
  bool is_text() const { return std::holds_alternative<std::string>(data_); }
  bool is_list() const { return std::holds_alternative<List>(data_); }
  bool is_map() const { return std::holds_alternative<Map>(data_); }

  bool flag() const;
  std::int64_t integer() const;
  // Either kind of number.
  double real() const;
  const std::string& text() const;
  const List& list() const;
  const Map& map() const;
  // The texts of a list.
  std::vector<std::string> texts() const;
  const Value& operator[](std::string_view key) const;

  // The member, made if it is missing. A value that is not a map becomes one.
  Value& Member(std::string_view key);
  void Set(std::string_view key, Value value) { Member(key) = std::move(value); }
  void Erase(std::string_view key);
  // A value that is not a list becomes one.
  void Append(Value item);

  bool operator==(const Value& other) const;

 private:
  std::variant<std::monostate, bool, std::int64_t, double, std::string, List, Map> data_;
};

// Object({{"name", "etcd"}, {"ports", Array({2379, 2380})}})
Value Object(std::initializer_list<std::pair<std::string_view, Value>> members = {});
Value Array(std::initializer_list<Value> items = {});

// Maps are merged key by key; anything else in `overlay` replaces what was there, and null removes it.
void Merge(Value& base, const Value& overlay);
// Whether `whole` has everything that `part` says. Lists must match item by item.
bool Includes(const Value& whole, const Value& part);

}  // namespace slipway::doc
