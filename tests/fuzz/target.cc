#include "fuzz/target.h"

namespace slipway::fuzz {

std::vector<Target> AllTargets() {
  return {kClusterFile, kHcl, kIni, kEnv, kAgent, kSigner, kBackup, kBundle, kConfigs, kTexts};
}

void Require(bool holds, std::string_view promise, std::string_view details) {
  if (!holds) throw std::logic_error(fmt::format("it is not so that {}\n{}", promise, details));
}

size_t TakeChoice(std::string_view& input, size_t count) {
  if (input.empty()) return 0;
  const size_t choice = static_cast<unsigned char>(input.front()) % count;
  input.remove_prefix(1);
  return choice;
}

std::string WithChoice(size_t choice, std::string_view input) {
  return static_cast<char>(choice) + std::string(input);
}

}  // namespace slipway::fuzz
