// What a server asks for in WWW-Authenticate.
#pragma once

#include <map>
#include <string>

#include "net/http.h"

namespace slipway::net {

using ChallengeParameters = std::map<std::string, std::string>;

// By scheme, in lower case. One header may hold several: `Basic realm="a", Bearer realm="b",service=c`.
std::map<std::string, ChallengeParameters> ParseChallenges(const HttpHeaders& headers);

}  // namespace slipway::net
