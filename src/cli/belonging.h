// Whether a host or a record is the cluster file's.
#pragma once

#include <string>

#include "model/record.h"
#include "spec/spec.h"

namespace slipway::cli {

// The error suggests a name.
Status CheckListed(const spec::Spec& spec, const std::string& host);

// A file with no `id` goes by the name alone.
bool IsOfFile(const spec::Spec& spec, const model::Stamp& stamp);

}  // namespace slipway::cli
