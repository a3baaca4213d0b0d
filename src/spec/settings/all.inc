// Every setting of the cluster file, each declared once:
//
//   SLIPWAY_SETTING(C++ type, constant, members of spec::Declaration in their order)
//   SLIPWAY_SECTION(members of spec::Section)
//
// That one declaration makes the typed key, the parser's entry, the JSON Schema, `explain` and the reference
// page. After a change, run the tests with SLIPWAY_UPDATE_GOLDEN=1 to rewrite docs/settings.md.

// clang-format off
#include "spec/settings/core.inc"
#include "spec/settings/addons.inc"
#include "spec/settings/addon_options.inc"
#include "spec/settings/auth.inc"
#include "spec/settings/projects.inc"
// clang-format on
