// Reading one scalar as the type that its setting declares.
#pragma once

#include <string_view>
#include <variant>

#include "spec/setting.h"

namespace slipway::spec {

inline constexpr std::string_view kTaintEffects = "NoSchedule PreferNoSchedule NoExecute";

// The canonical value, or what is wrong with the text.
using Reading = std::variant<doc::Value, Problem>;

// Takes the text as written, whatever type YAML would give it, and applies the setting's check.
Reading ReadItem(const Declaration& setting, std::string_view text);

// A canonical value as the flag that it feeds takes it.
std::string FlagText(const Declaration& setting, const doc::Value& value);

// "from 1 to 10", "at least 1.7", or nothing.
std::string DescribeBounds(const Check& check);

}  // namespace slipway::spec
