// A pulled image as a tar archive of an OCI image layout, which `ctr images import` takes.
#pragma once

#include "backup/archive.h"
#include "clients/image_pull.h"

namespace slipway::bundle {

// The same image under the same reference gives the same bytes.
Status WriteImageArchive(const clients::ImageReference& reference, const clients::Image& image,
                         const clients::ArtifactCache& cache, const backup::Sink& sink,
                         const Context& context);

}  // namespace slipway::bundle
