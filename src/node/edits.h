// The differences between a component and the host, as a list that can be reported or carried out.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "model/report.h"
#include "node/system.h"

namespace slipway::node {

struct Edit {
  model::Drift drift;
  std::function<Status(const Context&)> make;
  bool reloads = false;
};

// The cluster's values together with those that come from this host's facts.
model::Values WithHostValues(model::Values values, const model::Facts& facts, const IpAddress& address);

// Together these are what it would take for the host to be as `component` says, short of packages and of
// starting anything. They change nothing. The edits refer to `system`. One that lacks a value is listed, and
// fails when it is made.
std::vector<Edit> FindFileEdits(const System& system, const model::Values& values,
                                const model::Component& component);
// Sysctls and enabling links. They come last, so that a power cut never leaves a unit that starts without its
// files.
std::vector<Edit> FindSettingEdits(const System& system, const model::Component& component);

// Whether the service's process is certainly not the component's program.
bool RunsOldProgram(Services& services, const model::Component& component);

struct OwnedPath {
  bool restarts = false;  // Its service must restart when it goes.
  bool foreign = false;
};
// Every path that a component puts on the host, certificates aside.
std::map<std::string, OwnedPath> OwnedPaths(const model::Component& component);

// The links that `systemctl enable` would make, without the reload that it would cost.
std::vector<std::string> EnablingLinks(const model::Component& component);
// The file that systemd would load the unit from, or empty.
std::string FindUnitFile(Files& files, const std::string& unit);
// Whether systemd sees a change to this path only after a reload.
inline bool IsSystemds(std::string_view path) { return path.starts_with("/etc/systemd/"); }

}  // namespace slipway::node
