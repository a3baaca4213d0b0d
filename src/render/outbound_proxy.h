// The environment that sends a program's requests through the file's proxy.
#pragma once

#include "render/builder.h"

namespace slipway::render {

// Lines of NAME=VALUE, or nothing without a proxy. `direct` is reached without it, besides the cluster
// itself.
std::vector<model::Piece> ProxyEnvironment(Builder& builder, const std::vector<std::string>& direct);
// A password goes in a file of its own, since anyone on the host may read a unit.
void AddProxyEnvironment(Builder& builder, Unit& unit, const std::vector<std::string>& direct);

}  // namespace slipway::render
