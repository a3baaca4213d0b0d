// Reading a project. A read-only token is enough for all of it.
#pragma once

#include "clients/hetzner.h"
#include "model/cloud.h"
#include "spec/spec.h"

namespace slipway::machines::hetzner {

Result<model::Cloud> FindOwn(clients::Hetzner& api, const spec::Spec& spec, const Context& context);
Result<model::Offer> FindOffer(clients::Hetzner& api, const spec::Spec& spec, const Context& context);
// As those of machines::Cloud.
Status FindTaken(clients::Hetzner& api, model::CloudView& view, const Context& context);
Status FindLeftovers(clients::Hetzner& api, model::CloudView& view, const std::vector<std::string>& volumes,
                     const Context& context);

}  // namespace slipway::machines::hetzner
