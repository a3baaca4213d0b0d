// What libFuzzer is aimed at. A target runs at the checkout's root, writes only to a temporary folder, and
// uses no network.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace slipway::fuzz {

struct Target {
  std::string_view name;
  // Inputs that the product accepts.
  std::vector<std::string> (*seeds)();
  // Whether the product accepted the input. Throws if that broke a promise.
  bool (*run)(std::string_view input);
  // Of a hundred mutations of an input that is JSON or YAML, how many change its tree and not its bytes.
  unsigned tree_share = 0;
};

// Each is in the file of its name.
extern const Target kClusterFile, kHcl, kIni, kEnv, kAgent, kSigner, kBackup, kBundle, kConfigs, kTexts;
std::vector<Target> AllTargets();

void Require(bool holds, std::string_view promise, std::string_view details = {});

template <class T>
T Must(Result<T> result) {
  if (!result.ok()) throw std::logic_error(result.error().message);
  return std::move(*result);
}
inline void Must(const Status& status) {
  if (!status.ok()) throw std::logic_error(status.error().message);
}

// For a target with several ways in, of which an input's first byte picks one. It takes that byte off.
size_t TakeChoice(std::string_view& input, size_t count);
std::string WithChoice(size_t choice, std::string_view input);

}  // namespace slipway::fuzz
