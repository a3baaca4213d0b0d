// Whether hosts are fit for what they are about to be given.
#pragma once

#include <string>
#include <vector>

#include "model/desired.h"
#include "model/observed.h"

namespace slipway::plan {

struct Finding {
  std::string host;
  std::string text;
  bool blocks = true;  // Otherwise it is a warning.
};

// All the problems of all the hosts that are present.
std::vector<Finding> Preflight(const model::Desired& desired,
                               const std::map<std::string, model::ObservedHost>& hosts);

// What tells artifacts apart, also where their digests are not known.
std::string ArtifactKey(const model::Artifact& artifact);
// Those that the host needs and does not have, once each.
std::vector<model::Artifact> MissingArtifacts(const model::DesiredHost& host,
                                              const model::HostReport& report);

}  // namespace slipway::plan
