// A Kubespray variable, or a part of one, as some hosts see it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "import/input.h"

namespace slipway::imports::kubespray {

struct Variable {
  std::string key;  // Such as "loadbalancer_apiserver.port".
  Input value;      // With references filled in and secrets made opaque. Null if nothing sets it.
  // The ledger's entries for the definitions that gave it. Kubespray's default has none.
  std::vector<size_t> entries;

  bool given() const { return !entries.empty(); }
  // Whether no part of it is opaque.
  bool known() const;
  // Null, or a text, list or map with nothing in it.
  bool empty() const;
  // Whether the inventory gives it a value that can be used.
  bool usable() const { return given() && known() && !empty(); }
  bool on() const;
  std::string text() const;
  // Null unless it is known.
  doc::Value plain() const;
  // The texts of a list or the text itself, split at commas.
  std::vector<std::string> words() const;

  Variable operator[](std::string_view member) const;
  // The items of a list, or the members of a map.
  std::vector<Variable> parts() const;
};

// Equal for equal values, wherever they were written.
std::string Fingerprint(const Input& value);

}  // namespace slipway::imports::kubespray
