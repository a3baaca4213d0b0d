// Settles which programs a cluster runs, and renders its desired state with them.
#pragma once

#include <set>

#include "clients/artifact_source.h"
#include "model/desired.h"
#include "model/observed.h"
#include "spec/spec.h"

namespace slipway::observe {

// The source is asked only about what the record does not already say, so a cluster that exists can be
// planned without one.
Result<model::Desired> Desire(const spec::Spec& file, const model::Observed& observed,
                              clients::ArtifactSource& artifacts, const Context& context);

// All that new hosts of these architectures need for the file, and `users_images`. What the source has is
// described, and the rest are each a model::PulledImage with no digest yet.
Result<std::vector<model::Artifact>> ArtifactsToBundle(const spec::Spec& spec,
                                                       const std::set<std::string>& arches,
                                                       const std::set<model::Artifact>& users_images,
                                                       clients::ArtifactSource& artifacts,
                                                       const Context& context);

// An observer sees nothing that derives from a secret, and need not have any. This fills in its reports.
void AssumeSecretsAreUnchanged(model::Desired& desired, model::Observed& observed);

// Fails unless the artifacts have the digests that the file pins.
Status CheckDigests(const spec::Spec& spec, const model::Catalog& catalog);

// As Desire, from an index alone, which may be empty. Artifacts have no digests.
Result<model::Desired> DesireOffline(const spec::Spec& file, const model::Observed& observed,
                                     const std::vector<model::Artifact>& index);

}  // namespace slipway::observe
