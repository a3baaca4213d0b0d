// The declarations arranged as the file nests them.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "spec/setting.h"

namespace slipway::spec {

// In a path, this stands for a name that the user chooses.
inline constexpr std::string_view kAnyName = "NAME";
inline constexpr std::string_view kPoolPath = "pools.NAME";

// A map that holds settings. For the items of a list of records, the path ends in "[]".
struct Section {
  std::string_view path;
  std::string_view doc;
  bool required = false;
  std::string_view providers;  // If set, the only ones that it may be given with, separated by spaces.
  std::string_view not_yet;    // Keys, separated by spaces, that are refused as unsupported, not as misspelt.
  bool is_switch = false;      // A bare `true` or `false` stands for its member `enabled`.
};

std::span<const Section> AllSections();

// A place where the file may have a key. A list of records is both a setting and a section.
struct Place {
  std::string name;
  std::string path;
  const Declaration* setting = nullptr;
  const Section* section = nullptr;
  std::vector<Place> children;

  const Place* Child(std::string_view key) const;
  // Whether it repeats, under a pool, something that is declared for the cluster.
  bool is_override() const;
  bool required() const { return setting != nullptr ? setting->required : section->required; }
  std::string_view doc() const { return setting != nullptr ? setting->doc : section->doc; }
};

const Place& TopOfFile();
// Every place below the top, parents before their children.
const std::vector<const Place*>& AllPlaces();
// By declared path or by a key as the user writes it. Indexes such as "[2]" are passed over.
const Place* FindPlace(std::string_view key);

// "a" and "b" give "a.b"; an empty parent adds nothing.
std::string JoinKey(std::string_view parent, std::string_view name);
// The key under which a pool gives the setting.
std::string PoolKey(const Declaration& setting, std::string_view pool);

}  // namespace slipway::spec
