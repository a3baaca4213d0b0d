// A gap is a value that the user has yet to fill in, such as one that `import` could not know.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/diagnostic.h"
#include "doc/yaml_tree.h"

namespace slipway::spec {

// What follows it says what belongs there.
inline constexpr std::string_view kGapMark = "FILL IN: ";

// What is wanted, if the text is a gap.
std::optional<std::string_view> WantedByGap(std::string_view text);

// Gives an error for each gap, and makes its node invalid, so that nothing else is said of it.
std::vector<Diagnostic> TakeGaps(doc::YamlFile& file);

}  // namespace slipway::spec
