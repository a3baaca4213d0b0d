// The declarations, for editors.
#pragma once

#include "doc/value.h"

namespace slipway::spec {

// JSON Schema, draft 7. It checks keys, types and choices; `validate` checks more.
doc::Value JsonSchema();

}  // namespace slipway::spec
