// What a takeover has set aside on a host, which is the way back from it.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "node/originals.h"

namespace slipway::node {

inline constexpr std::string_view kTakeoverNoteFile = "takeover.json";

// What stood in one component's place.
struct Predecessor {
  std::string component;
  std::string manifest;  // If it was a static pod.
  bool was_unit = false;
  std::vector<std::string> drop_ins;
  std::map<std::string, OriginalFile> files;  // Those, and the unit's file and links.

  static void Fields(auto& self, auto&& field) {
    field("component", self.component), field("manifest", self.manifest), field("wasUnit", self.was_unit);
    field("dropIns", self.drop_ins), field("files", self.files);
  }
};

struct TakeoverNote {
  static constexpr int kFormat = 1;

  int format = kFormat;
  std::vector<Predecessor> parts;  // In the order of their takeover.
  int api_port = 0;

  static void Fields(auto& self, auto&& field) {
    field("format", self.format), field("parts", self.parts), field("apiPort", self.api_port);
  }
};

}  // namespace slipway::node
