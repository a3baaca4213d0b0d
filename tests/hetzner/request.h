// A request, taken apart.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "doc/value.h"

namespace slipway::fake::cloud {

struct Request {
  Request(std::string_view http_method, std::string_view target, doc::Value json = {});

  // Every value of a query parameter.
  std::vector<std::string> Values(std::string_view name) const;
  // The last of them, or empty.
  std::string Parameter(std::string_view name) const;

  std::string method;
  std::vector<std::string> path;  // "/servers/7" is {"servers", "7"}.
  std::vector<std::pair<std::string, std::string>> query;
  doc::Value body;
};

struct Reply {
  int status = 200;
  doc::Value body;  // Null for none.
};

}  // namespace slipway::fake::cloud
