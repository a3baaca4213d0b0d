// What differs between versions of Kubernetes, and which version of everything else goes with each.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "base/units.h"
#include "model/artifact.h"
#include "spec/spec.h"

namespace slipway::render {

struct Release {
  Version kubernetes;  // The patch that is used where nothing names one.
  std::string_view etcd;
  std::string_view containerd;
  std::string_view pause_image;
  std::string_view coredns_image;
  std::string_view authentication_api;
};

// The row for that minor version, or the nearest.
const Release& ReleaseFor(const Version& kubernetes);
// What is installed where neither the file nor the source's index names a version.
Version PinnedKubernetes();

// The patch of that minor version for an upgrade to pass through: the index's newest, or else the pinned one.
Version WaypointFor(int minor, const std::vector<model::Artifact>& index);
// The day on which upstream's support of it ends, as in "2027-02-28". Empty if that is not known.
std::string_view EndOfSupport(const Version& kubernetes);
// Drops the files of all versions but the catalog's own and those at which pools are held.
void DropOtherVersions(const spec::Spec& spec, model::Catalog& catalog);

bool WantsNodeExporter(const spec::Spec& spec);
// A version for each component: the file's, else the one that the cluster runs, else the newest in the
// source's index, else the pinned one. Keeps what is known of their files.
model::Catalog ChooseVersions(const spec::Spec& spec, const std::optional<model::Catalog>& running,
                              const std::vector<model::Artifact>& index);

// The key of the file that sets a component's version.
std::string_view VersionKey(std::string_view component);

}  // namespace slipway::render
