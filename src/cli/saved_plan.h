// The file that `plan --out` writes. `apply` plans again, and goes on only if it arrives at the same.
#pragma once

#include <string>
#include <vector>

#include "apply/apply.h"

namespace slipway::cli {

struct SavedPlan {
  std::string fingerprint;
  std::vector<std::string> only;
};

// Equal for two plans that would do the same things to the same cluster. No secret has a part in it.
std::string Fingerprint(const apply::Prepared& prepared);

Status SavePlan(const std::string& path, const apply::Prepared& prepared,
                const std::vector<std::string>& only);
Result<SavedPlan> ReadSavedPlan(const std::string& path);

}  // namespace slipway::cli
