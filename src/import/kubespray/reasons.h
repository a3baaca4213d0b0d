// Why a variable of Kubespray's has no key in the cluster file.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "import/conversion.h"
#include "import/kubespray/variable.h"

namespace slipway::imports::kubespray {

struct Verdict {
  KeyStatus status;
  std::string reason;
};

// `wanted` says that a mapper looked at it. `look_up` gives the switches that it may depend on.
Verdict Judge(const Variable& variable, bool wanted,
              const std::function<Variable(std::string_view)>& look_up);

}  // namespace slipway::imports::kubespray
