// The `boot` provider: machines that something else creates, and that are reached through a signer.
#pragma once

#include "machines/provider.h"

namespace slipway::machines {

// For an operator. Holders of the record are reached by SSH, and all others through the first signer that
// can.
std::unique_ptr<Provider> OpenBootProvider(const spec::Spec& spec);
// For a signer, which reaches every host itself.
std::unique_ptr<Provider> OpenSignersProvider(const spec::Spec& spec);

}  // namespace slipway::machines
