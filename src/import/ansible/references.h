// Fills in `{{ name }}`, `{{ name.member }}` and `{{ name[0] }}`. No other template is ever evaluated.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "import/ansible/inventory.h"

namespace slipway::imports::ansible {

bool HasTemplate(std::string_view text);

// Where variables are looked up.
struct Scope {
  const Inventory& inventory;
  const Host& host;
  const Input& defaults;  // A map, for what the inventory does not set.
  // A reference to a name for which this holds is not followed.
  bool (*is_secret)(std::string_view name, const Input& value) = nullptr;
  // If set, it takes the place of what cannot be evaluated within a text, and the rest of the text is kept.
  std::string_view stand_in;
};

struct Reference {
  const Definition* definition;
  std::string
      part;  // Of the value that was evaluated, such as ".mirrors[0]", however many variables lie between.
};

struct Evaluated {
  Input value;  // What cannot be evaluated is opaque. What a reference brings has that reference's place.
  std::vector<Reference> references;
  size_t bytes = 0;  // That they brought in.
};

Evaluated Evaluate(const Input& value, const Scope& scope);

}  // namespace slipway::imports::ansible
