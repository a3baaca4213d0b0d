// YAML as Ansible reads it, which is not as a cluster file is read: 1.1's types, keys given twice, `!vault`.
#pragma once

#include <string>
#include <vector>

#include "import/conversion.h"
#include "import/input.h"

namespace slipway::imports::ansible {

struct YamlDocument {
  Input root;                       // A null scalar if the file is empty. Templates are still text.
  std::vector<KeyReport> replaced;  // Keys that a later one of the same name replaces.
  size_t nodes = 0;                 // With aliases expanded.
};

// Under the limits of doc/yaml_tree.h. An error gives the file and line, and shows none of the text.
Result<YamlDocument> ReadYamlDocument(std::string text, const std::string& file_name);

}  // namespace slipway::imports::ansible
