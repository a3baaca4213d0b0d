// The conditions on what the file says of an add-on.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "spec/setting.h"

namespace slipway::spec {

extern const Rule kAddonName;
extern const Rule kChartNameOrPath;
extern const Rule kChartRepository;
extern const Rule kChartVersion;
extern const Rule kValuePath;

inline bool IsChartPath(std::string_view chart) { return chart.find('/') != std::string_view::npos; }
// The names in "a.b\.c", which are "a" and "b.c".
std::vector<std::string> ValuePath(std::string_view path);

}  // namespace slipway::spec
