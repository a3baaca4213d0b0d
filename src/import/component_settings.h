// What a component's flags and the fields of its config have in common on their way to a setting.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "import/conversion.h"
#include "spec/owned.h"

namespace slipway::imports {

// One flag or field.
struct ComponentInput {
  Conversion& conversion;
  const Source& source;
  std::string_view component;
  std::string_view pool;

  // The pool's, if there is one and the setting can be given there.
  std::string KeyOf(const spec::Declaration& setting) const;
  // Its `extraArgs` or its `config`. Null if it has none.
  const spec::Declaration* CatchAll(spec::Type::Shape shape) const;

  // Maps text that is spelt as in a flag, passing over what Slipway would do anyway.
  void MapSetting(const spec::Declaration& setting, std::string_view text) const;

  // Whether it has been reported for not being what Slipway runs.
  bool ReportOtherRuntime(std::string_view name, std::string_view value) const;
};

// With no setting, or from a host's name or address.
bool IsSetBySlipway(const spec::Owned& owned);
// Why such a one is obsolete.
std::string ReasonOfOwned(const spec::Owned& owned);
// Between commas, trimmed, without the empty ones.
std::vector<std::string> CommaItems(std::string_view text);
// An address, perhaps with a port, that stands for all of a host's.
bool IsWildcardAddress(std::string_view text);

// Of one value, with commas between its items.
inline constexpr size_t kMaxValueBytes = size_t{64} << 10;
inline constexpr std::string_view kTooLong = "it is longer than 64 KiB";

inline constexpr std::string_view kSetAlike = "Slipway sets the same";
inline constexpr std::string_view kOwnCgroups =
    "Slipway's units run in system.slice, and make no other cgroup";
inline constexpr std::string_view kOwnPaths = "Slipway has paths of its own";
inline constexpr std::string_view kOwnListeners = "Slipway chooses where it listens on each host";
inline constexpr std::string_view kOfOneHost = "it is of one host, and the setting would be for many";

}  // namespace slipway::imports
