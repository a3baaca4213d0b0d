// Queries and the bodies of forms: application/x-www-form-urlencoded.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace slipway::net {

using Form = std::map<std::string, std::string>;

std::string EncodeForm(const Form& form);
// Of a name that is repeated, the first value counts.
Form ParseForm(std::string_view text);

}  // namespace slipway::net
