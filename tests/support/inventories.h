// Ansible inventories for tests.
#pragma once

#include <map>
#include <string>

#include "base/files.h"
#include "import/ansible/files.h"
#include "import/ansible/references.h"
#include "support/testing.h"

namespace slipway::testing {

// Texts by their paths.
using Files = std::map<std::string, std::string>;

// A folder named "site" with those files.
class InventoryFolder {
 public:
  explicit InventoryFolder(const Files& files) {
    for (const auto& [name, text] : files) EXPECT_OK(WriteFileAtomically(PathOf(name), text, 0755));
  }
  std::string path() const { return folder_ / "site"; }
  std::string PathOf(const std::string& name) const { return path() + "/" + name; }
  // Without the folder's path wherever the text has it.
  std::string Short(std::string text) const {
    for (size_t at = 0; (at = text.find(path() + "/")) != std::string::npos;)
      text.erase(at, path().size() + 1);
    return text;
  }

 private:
  TempDir folder_;
};

inline Result<imports::ansible::Inventory> ReadInventory(const std::string& path) {
  TRY_ASSIGN(auto inventory, imports::ansible::ReadHosts(path));
  TRY(imports::ansible::ReadVariableFiles(inventory));
  return inventory;
}

// With "(opaque)" for what is.
inline doc::Value Shown(const imports::Input& input) {
  using Kind = imports::Input::Kind;
  if (input.kind == Kind::kOpaque) return "(opaque)";
  doc::Value value = input.kind == Kind::kList  ? doc::Array()
                     : input.kind == Kind::kMap ? doc::Object()
                                                : input.scalar;
  for (const imports::Input& child : input.children)
    input.kind == Kind::kList ? value.Append(Shown(child)) : value.Set(child.name, Shown(child));
  return value;
}

// As they were written.
inline doc::Value VariablesOf(const imports::ansible::Inventory& inventory,
                              const imports::ansible::Host& host) {
  doc::Value variables = doc::Object();
  for (const imports::ansible::Definition& definition : inventory.definitions) {
    if (inventory.Find(host, definition.value.name) == &definition)
      variables.Set(definition.value.name, Shown(definition.value));
  }
  return variables;
}

}  // namespace slipway::testing
