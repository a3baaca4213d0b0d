// Error replies. They are thrown, so that a rule can be stated in one line wherever it applies.
#pragma once

#include <exception>
#include <string>
#include <string_view>

#include "doc/value.h"

namespace slipway::fake::cloud {

struct Refusal : std::exception {
  Refusal(int http_status, std::string_view error_code, std::string_view text, doc::Value more = {});
  const char* what() const noexcept override { return message.c_str(); }
  doc::Value Body() const;

  int status;
  std::string code;
  std::string message;
  doc::Value details;
};

Refusal Invalid(std::string_view field, std::string_view problem);
Refusal Missing(std::string_view what);
Refusal NotUnique(std::string_view field);
Refusal OverLimit(std::string_view limit);
// A 422 with a code of its own.
Refusal Unprocessable(std::string_view code, std::string_view message);

}  // namespace slipway::fake::cloud
