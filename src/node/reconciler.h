// Makes one component true on this host, and keeps the last good one to go back to.
#pragma once

#include <functional>

#include "model/protocol.h"
#include "node/system.h"

namespace slipway::node {

// What it is about to do is stored first, so that it can be stopped anywhere and asked again. A failure
// carries the unit's last log lines.
Status Converge(const System& system, const model::Converge& request, const Context& context);

// If a file of the component has other CAs or keys than the host now has, makes its last good state true
// again, and restarts it if it must. `check` is called first, and may forbid that.
Status Refresh(const System& system, const std::string& name, const std::function<Status()>& check,
               const Context& context);

// Held while a component is being changed.
Result<std::unique_ptr<Guard>> LockComponent(Files& files, std::string_view name, const Context& context);

}  // namespace slipway::node
