// From what was parsed to its value. A plain var.NAME or local.NAME is looked up, and nothing else is done.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "base/result.h"
#include "import/hcl/syntax.h"
#include "import/input.h"

namespace slipway::imports::hcl {

// Of all the text that references stand for.
inline constexpr size_t kMaxExpandedBytes = size_t{32} << 20;

class Scope {
 public:
  // `name` is such as "var.region". A later definition wins. The node must outlive the scope.
  void Define(const std::string& name, const Node& value);
  // Makes the name opaque, whatever defines it. `why` follows it, as in "var.token, which is sensitive".
  void Hide(const std::string& name, std::string why);

  // A block is a map, with one more level for each label, and several of one name are a list. Fails only past
  // a limit.
  Result<Input> Evaluate(const Node& node, const std::string& file);
  // The names that the last Evaluate looked up.
  const std::set<std::string>& looked_up() const { return looked_up_; }

 private:
  Result<Input> ValueOf(const Node& node, const Place& place, size_t depth);
  Result<Input> Collect(const Node& node, const Place& place, size_t depth);
  Result<Input> Concatenate(const Node& node, const Place& place, size_t depth);
  Result<Input> LookUp(const Node& node, const Place& place, size_t depth);

  std::map<std::string, const Node*> definitions_;
  std::map<std::string, std::string> hidden_;
  std::set<std::string> looked_up_;
  std::vector<std::string> under_way_;
  size_t nodes_ = 0;
  size_t bytes_ = 0;
};

}  // namespace slipway::imports::hcl
