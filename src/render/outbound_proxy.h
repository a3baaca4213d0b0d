// The environment that sends a program's requests through the file's proxy.
#pragma once

#include "render/builder.h"

namespace slipway::render {

// The value of NO_PROXY: the cluster itself, `direct`, and what the file lists.
std::string NoProxy(spec::Reader& reader, const std::vector<std::string>& direct);
// That proxy's URL with the file's login in it, and so as secret as the password.
std::string ProxyUrlInFull(spec::Reader& reader, const std::string& proxy);

// Lines of NAME=VALUE, or nothing without a proxy. `direct` is reached without it, besides the cluster
// itself.
std::vector<model::Piece> ProxyEnvironment(Builder& builder, const std::vector<std::string>& direct);
// A password goes in a file of its own, since anyone on the host may read a unit.
void AddProxyEnvironment(Builder& builder, Unit& unit, const std::vector<std::string>& direct);

}  // namespace slipway::render
