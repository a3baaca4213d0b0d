// Scalars as Ansible types and prints them.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "doc/value.h"
#include "import/input.h"

namespace slipway::imports::ansible {

// An unquoted scalar by YAML 1.1: `yes` and `off` are flags, `0640` is octal and `1:30` is 90.
doc::Value YamlScalar(const std::string& text);
// A number without a sign in Python's source, or nullopt.
std::optional<doc::Value> PythonNumber(std::string_view text);
// As a template writes it: "True", "1.0". Null is empty.
std::string Rendered(const doc::Value& scalar);
// As the filter `bool` reads it, so that INI's `true` and `yes`, which are text, count.
bool IsTrue(const doc::Value& scalar);
// Keeps only its name and place.
void MakeOpaque(Input& input, std::string_view why);

}  // namespace slipway::imports::ansible
