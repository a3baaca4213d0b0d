// The user's secrets and files, which travel beside the component that names them.
#pragma once

#include "model/desired.h"

namespace slipway::apply {

template <class Request>
void AttachGiven(const model::Desired& desired, const model::Component& component, Request& request) {
  for (const auto& [name, digest] : component.given) request.given[digest] = desired.given.at(digest);
}

}  // namespace slipway::apply
