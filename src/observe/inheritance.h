// Looks at what kubeadm has set up, for a cluster that is being adopted.
#pragma once

#include "clients/fleet.h"
#include "model/adoption.h"
#include "spec/spec.h"

namespace slipway::observe {

// Sets Observed::inherited if the record says that an adoption is under way, or if there is no record and the
// file's `id` is that of a kubeadm cluster on its hosts.
Status FindInheritance(const spec::Spec& spec, clients::Fleet& fleet, model::Observed& observed,
                       const Context& context);

}  // namespace slipway::observe
