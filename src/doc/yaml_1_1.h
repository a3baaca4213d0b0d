// The YAML of other programs: Kubernetes and Ansible read version 1.1, and files of several documents.
#pragma once

#include <string_view>

#include "doc/value.h"
#include "doc/yaml_tree.h"

namespace slipway::doc {

// 0644 is octal and `yes` is true. Kubernetes also takes `y` and `n`, which are text here, as in Ansible.
Value ScalarOfYaml11(const YamlNode& scalar);

struct YamlDocument {
  std::string_view text;
  size_t lines_above = 0;
};

// Takes the first document off the front of `rest`, which is decoded and not empty.
YamlDocument TakeYamlDocument(YamlDocument& rest);

}  // namespace slipway::doc
