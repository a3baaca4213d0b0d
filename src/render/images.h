// Which images a cluster runs, and which hosts are given those that come as archives.
#pragma once

#include <set>

#include "model/desired.h"
#include "render/cluster.h"

namespace slipway::render {

bool IsImageFor(const Cluster& cluster, const model::Host& host, const model::Artifact& image);

// For each architecture that runs it, and as model::PulledImage describes it, with the reference spelt as the
// hosts' files have it. `desired` was rendered from the other two.
std::set<model::Artifact> ImagesInUse(const spec::Spec& spec, const Layout& layout,
                                      const model::Desired& desired);

}  // namespace slipway::render
