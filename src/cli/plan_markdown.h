// A plan for a comment on a pull request.
#pragma once

#include <string>

#include "model/plan.h"

namespace slipway::cli {

// GitHub refuses a comment of more than 65,536 characters.
inline constexpr size_t kMaxCommentBytes = 65000;

// Whatever comes from a file or a host is set as code, where it can neither be markup nor notify anyone.
std::string PlanAsMarkdown(const model::Plan& plan);

}  // namespace slipway::cli
