// What is different about a component, and which settings made it so.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "doc/value.h"
#include "model/component.h"

namespace slipway::plan {

struct Difference {
  std::vector<std::string> details;  // Paths, each followed by the lines that go and come. Never a secret.
  bool restarts = false;

  bool empty() const { return details.empty(); }
};

Difference Compare(const model::Component& before, const model::Component& after);

// The lines that go and come, each with the whole path to its value.
std::vector<std::string> CompareValues(const doc::Value& before, const doc::Value& after);

// The keys whose digests differ.
std::vector<std::string> ChangedSettings(const std::map<std::string, std::string>& before,
                                         const std::map<std::string, std::string>& after);

}  // namespace slipway::plan
