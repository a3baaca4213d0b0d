// The flags and config fields that `extraArgs` and `config` may not touch, because a typed setting owns them
// or because they carry the cluster's identity or data.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "spec/setting.h"

namespace slipway::spec {

struct Owned {
  std::string name;          // A flag, in which one '*' stands for any text, or a dotted field.
  std::string_view setting;  // The setting to use instead, or else
  std::string_view reason;   // why there is none.

  std::string Hint() const;
};

std::vector<Owned> OwnedFlags(std::string_view component);
std::vector<Owned> OwnedFields(std::string_view component);
// These may be touched as long as their setting is not given.
std::vector<Owned> SharedFlags(std::string_view component);
std::vector<Owned> SharedFields(std::string_view component);

// The flag that etcd takes a variable for, if it takes it for one.
std::optional<std::string> EtcdFlagOf(std::string_view variable);
bool MatchesFlag(const Owned& owned, std::string_view flag);

}  // namespace slipway::spec
