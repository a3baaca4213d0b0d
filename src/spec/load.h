// Reading and validating a cluster file. Nothing is touched but that file and those that it names.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/diagnostic.h"
#include "doc/value.h"
#include "spec/spec.h"

namespace slipway::spec {

struct LoadResult {
  std::optional<Spec> spec;  // Present unless there is an error.
  Diagnostics diagnostics;   // All mistakes at once; only one that stops the YAML parser stands alone.
};

// A file that cannot be read is a diagnostic too.
LoadResult LoadFile(const std::string& path);
LoadResult LoadText(std::string_view text, const std::string& file_name = "cluster.yaml");
// On a host: `outside` is as Spec::OutsideTexts gave it, and no file or variable is read.
LoadResult LoadWithOutside(std::string_view text, const std::map<std::string, std::string>& outside);

// {"valid", "diagnostics": [{"severity", "file", "line", "column", "message", "hint"}]}. A diagnostic lacks
// the members that do not apply to it. "omitted" counts any beyond Diagnostics::kMaxKept.
doc::Value DiagnosticsAsJson(const Diagnostics& diagnostics);

}  // namespace slipway::spec
