// Choosing one host to lead, by a Lease.
#pragma once

#include "controllers/api.h"

namespace slipway::controllers {

inline constexpr Duration kLeaseDuration = 15s;
// A leader that has not renewed for this long stops, well before any other takes over.
inline constexpr Duration kRenewDeadline = 10s;
inline constexpr Duration kLeaseInterval = 2s;

// For one thread. It compares no host's clock with another's: a Lease has lapsed once it has been seen
// unchanged for its duration.
class Lease {
 public:
  Lease(Api& api, std::string holder) : api_(api), holder_(std::move(holder)) {}

  // Takes or renews it. False if another holds it.
  Result<bool> Claim(const Context& context);
  // Lets the next take over at once.
  Status Release(const Context& context);

 private:
  Api& api_;
  const std::string holder_;
  doc::Value seen_;
  Duration seen_at_{};
};

}  // namespace slipway::controllers
