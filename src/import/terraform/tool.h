// Finds a tool's module or variables among Terraform files, and accounts for all else that they hold.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "import/conversion.h"
#include "import/terraform/arguments.h"

namespace slipway::imports::terraform {

// Its lists have spaces between their items.
struct Tool {
  std::string_view name;
  // Parts of a `source` that mark its modules.
  std::string_view sources;
  // Variables that mark a copy under another name.
  std::string_view variables;
  // What marks one of its modules as a pool of workers and not a cluster, if it has such.
  std::string_view pool_source;
  std::string_view pool_variable;
  void (*convert)(Conversion& conversion, Arguments& cluster, std::vector<Arguments>& pools);
};

Result<Imported> Import(const Tool& tool, const std::string& path);

}  // namespace slipway::imports::terraform
