// As much of JSON Schema as Hetzner's OpenAPI document uses.
#pragma once

#include <regex.h>

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "doc/value.h"

namespace slipway::fake::cloud {

struct Mismatch {
  std::string where;  // "body.rules[0].port"
  std::string problem;
};

// Stricter than the standard in one way: an object whose members are listed may have no others.
class Schema {
 public:
  explicit Schema(const doc::Value& description);

  // `name` is what the mismatches call the value itself.
  std::vector<Mismatch> Check(const doc::Value& value, std::string_view name) const;
  // The JSON that the texts of a query parameter stand for.
  doc::Value FromTexts(const std::vector<std::string>& texts) const;

 private:
  struct Place;
  void Add(const doc::Value& description);
  void Check(const doc::Value& value, const Place& place, std::vector<Mismatch>& found) const;
  void CheckMembers(const doc::Value& value, const Place& place, std::vector<Mismatch>& found) const;
  void CheckAlternatives(const doc::Value& value, const Place& place, std::vector<Mismatch>& found) const;
  // What is wrong with the value itself, or empty.
  std::string Problem(const doc::Value& value) const;

  unsigned types_ = ~0U;
  doc::Value::List choices_;
  std::optional<double> minimum_, maximum_;
  std::optional<size_t> shortest_, longest_;  // Of a text or a list.
  const regex_t* pattern_ = nullptr;
  std::vector<std::string> required_;
  std::map<std::string, std::unique_ptr<Schema>, std::less<>> members_;
  std::unique_ptr<Schema> other_members_;
  std::unique_ptr<Schema> items_;
  std::vector<Schema> alternatives_;
};

}  // namespace slipway::fake::cloud
