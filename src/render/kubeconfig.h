// The shape of a kubeconfig, for components and for people.
#pragma once

#include <string>

#include "doc/value.h"
#include "spec/spec.h"

namespace slipway::render {

// One cluster, one user and the context that joins them.
doc::Value Kubeconfig(const std::string& cluster_name, const std::string& user_name,
                      const doc::Value& cluster, const doc::Value& user, const std::string& context_name);

// The endpoint, the virtual address, or else that control-plane host.
HostPort ApiAddressForPeople(const spec::Spec& spec, const model::Host& server);
// The parts of a kubeconfig that names no other file.
doc::Value EmbeddedCluster(const spec::Spec& spec, const HostPort& server, const std::string& trust);
doc::Value EmbeddedUser(const std::string& certificate, const std::string& key);

}  // namespace slipway::render
