// The Terraform files that a path stands for, parsed and sorted into modules, values and all else.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "base/result.h"
#include "import/hcl/syntax.h"
#include "import/input.h"

namespace slipway::imports::terraform {

inline constexpr size_t kMaxFiles = 500;

// Something at the top of a file, or within `locals`.
struct Item {
  const hcl::Node* node;
  Place place;
  bool own;  // In a file that the path names, and not just beside one.
};

// Each list is in the order in which Terraform lets one item win over another.
struct Files {
  std::vector<Item> modules;
  std::vector<Item> declarations;  // `variable` blocks.
  std::vector<Item> locals;
  std::vector<Item> values;  // As in a .tfvars file.
  std::vector<Item> others;
  // Files beside the named one that could not be read, and so may hold anything.
  std::vector<std::string> broken;
  std::deque<hcl::Node> parsed;
};

// A folder stands for the files that Terraform would load there. A file of values stands alone, and any other
// comes with those beside it.
Result<Files> ReadFiles(const std::string& path);

}  // namespace slipway::imports::terraform
