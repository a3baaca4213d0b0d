// The declarations, for people.
#pragma once

#include <string>
#include <string_view>

#include "base/result.h"
#include "doc/value.h"

namespace slipway::spec {

// Documents a setting or a section; an empty key lists the top of the file. For an unknown key the error is
// kNotFound and names the closest one.
Result<std::string> Explain(std::string_view key);
Result<doc::Value> ExplainAsJson(std::string_view key);

// docs/settings.md.
std::string ReferencePage();

}  // namespace slipway::spec
