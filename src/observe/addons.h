// The add-ons that a cluster has, and what has become of them.
#pragma once

#include <string>

#include "clients/kubernetes.h"
#include "model/addon.h"

namespace slipway::observe {

struct AddonQuestion {
  bool only_notes = false;
  bool releases = false;  // Also if no note tells of a chart.
  std::string drift_of;   // One add-on, or empty for all.
  size_t width = 1;       // How many requests may be under way.
};

Result<model::AddonsView> ObserveAddons(clients::Kubernetes& api, const AddonQuestion& question,
                                        const Context& context);

// That of Helm's Secret for a revision.
std::string RevisionPath(const std::string& space, const std::string& release, std::int64_t revision);
// nullopt if there is none.
Result<std::optional<model::ObservedRelease>> ObserveRelease(clients::Kubernetes& api,
                                                             const std::string& space,
                                                             const std::string& release,
                                                             const Context& context);

}  // namespace slipway::observe
