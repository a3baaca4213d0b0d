// What a signer does by itself with provider boot: founding, admitting machines, and forgetting those that
// are gone.
#pragma once

#include "apply/apply.h"
#include "model/boot.h"

namespace slipway::apply {

// The whole file. `signers_key` becomes one of the cluster's values.
Result<Prepared> PrepareFounding(const spec::Spec& spec, const std::string& signers_key,
                                 const observe::World& world, const Context& context);
// Only the steps of the candidates, of pools' hosts that never became nodes, and of those that are gone.
// Whatever else the file asks for is left to an operator. The warnings say who was turned away.
Result<Prepared> PrepareAdmission(const spec::Spec& spec, const std::vector<model::Candidate>& candidates,
                                  const observe::World& world, const Context& context);

}  // namespace slipway::apply
