// Hosts, groups and their variables, with Ansible's precedence. Each is known by its index.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "import/conversion.h"
#include "import/input.h"

namespace slipway::imports::ansible {

inline constexpr size_t kMaxGroups = 10000;
inline constexpr size_t kMaxVariables = 100000;
// How often hosts may be named, and how many groups and sets of variables they may inherit, all told.
inline constexpr size_t kMaxMemberships = 1000000;

// One variable as it was written.
struct Definition {
  Input value;  // With the variable's name and place.
  size_t layer = 0;
};

// Variables that were given together: on a line, in a section or in a file.
struct Layer {
  bool of_group = false;
  std::map<std::string, size_t, std::less<>> definitions;
};

struct Member {
  std::string name;
  Place place;                      // Where it was first named.
  std::map<size_t, Place> parents;  // The groups that list it, and where.
  std::vector<size_t> inline_layers;
  std::vector<size_t> file_layers;  // From group_vars or host_vars.
};

struct Group : Member {
  std::int64_t priority = 1;
  size_t depth = 0;  // The longest way down from `all`. Set by Link.
};

struct Host : Member {
  // Set by Link, each from the weakest to the strongest.
  std::vector<size_t> groups;
  std::vector<size_t> layers;
};

class Inventory {
 public:
  static constexpr size_t kAll = 0, kUngrouped = 1;

  Inventory();

  // Each of these finds what is there already.
  Result<size_t> AddGroup(std::string_view name, const Place& place);
  Result<size_t> AddHost(std::string_view name, size_t group, const Place& place);
  // A line of hosts, which may have ranges and a port.
  Status AddHosts(std::string_view pattern, size_t group, std::vector<Input> variables, const Place& place);
  // A group's variables in an inventory file, which alone can set its priority.
  Status AddGroupVariables(size_t group, std::vector<Input> variables);
  Result<size_t> AddLayer(std::vector<Input> variables, bool of_group);

  // Works out what each host inherits, and is repeated after any change. Refuses a cycle of groups.
  Status Link();

  std::optional<size_t> FindGroup(std::string_view name) const;
  std::optional<size_t> FindHost(std::string_view name) const;
  bool IsIn(const Host& host, std::string_view group) const;
  // The definition that wins for the host, or null.
  const Definition* Find(const Host& host, std::string_view variable) const;

  std::string folder;  // That holds group_vars and host_vars.
  std::vector<Group> groups;
  std::vector<Host> hosts;
  std::vector<Layer> layers;
  std::vector<Definition> definitions;
  // The keys and files that set no variable, with the reason.
  std::vector<KeyReport> passed_over;

 private:
  Status Spend(size_t memberships, const Place& place);
  Status SetDepth(size_t group, std::set<size_t>& below);
  Status LinkHost(Host& host);

  std::map<std::string, size_t, std::less<>> group_index_, host_index_;
  size_t memberships_ = 0;
};

}  // namespace slipway::imports::ansible
