// Stopping single components, and taking them off the host.
#pragma once

#include "model/protocol.h"
#include "node/host_store.h"

namespace slipway::node {

// The component's note goes last, so that it is reported until all else is gone. etcd's data stays, and so
// does all that is on a disk.
Status Uninstall(const System& system, const model::Uninstall& request, const Context& context);
// The same for a caller that holds the component's lock.
Status RemoveComponent(const System& system, const std::string& name, const Context& context);
// Keeps the component from starting at boot, until it is next converged. Users' units are left as they are.
Status Disable(Files& files, const StoredComponent& stored);
Status Stop(const System& system, const model::Stop& request, const Context& context);

}  // namespace slipway::node
