// For what the renewer tries again and again.
#pragma once

#include "node/system.h"

namespace slipway::node {

// Logs a problem once for as long as it lasts.
class Complaint {
 public:
  explicit Complaint(Machine& machine) : machine_(machine) {}

  void Report(const Status& status) {
    const std::string problem = status.ok() || status.Is(ErrorKind::kCancelled) ? "" : status.error().message;
    if (std::exchange(last_, problem) != problem && !problem.empty()) machine_.Log(model::kRenewer, problem);
  }

 private:
  Machine& machine_;
  std::string last_;
};

}  // namespace slipway::node
