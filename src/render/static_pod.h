// A part of etcd or the control plane, which is described once and runs as a unit or as a static pod.
#pragma once

#include "render/builder.h"

namespace slipway::render {

struct Server {
  std::string_view release;  // That has its program.
  const spec::Setting<std::string>& run_as;
  Unit unit;  // The command's first word is the program's name.
  Duration stop_timeout = 90s;
  std::vector<std::string> written_folders;
};

// A pod keeps its unit, which then runs `slipway node pod`. So it is restarted, undone and read like any
// other.
void AddServer(Builder& builder, Server server, model::Probe health, std::vector<int> ports);

}  // namespace slipway::render
