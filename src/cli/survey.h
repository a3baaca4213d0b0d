// How a cluster is, what is wrong with it and what to do, as the JSON that `status` prints.
#pragma once

#include "clients/fleet.h"
#include "model/observed.h"
#include "spec/spec.h"

namespace slipway::cli {

// `observed` has the health of every service.
doc::Value SurveyCluster(const spec::Spec& spec, const model::Observed& observed, clients::Fleet& fleet,
                         const Context& context);

}  // namespace slipway::cli
