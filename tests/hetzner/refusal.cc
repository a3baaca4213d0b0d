#include "hetzner/refusal.h"

#include <fmt/core.h>

namespace slipway::fake::cloud {

using doc::Array;
using doc::Object;

Refusal::Refusal(int http_status, std::string_view error_code, std::string_view text, doc::Value more)
    : status(http_status), code(error_code), message(text), details(std::move(more)) {}

doc::Value Refusal::Body() const {
  return Object({{"error", Object({{"code", code}, {"message", message}, {"details", details}})}});
}

Refusal Invalid(std::string_view field, std::string_view problem) {
  return {422, "invalid_input", fmt::format("invalid input in field '{}': {}", field, problem),
          Object({{"fields", Array({Object({{"name", field}, {"messages", Array({problem})}})})}})};
}

Refusal Missing(std::string_view what) { return {404, "not_found", fmt::format("{} not found", what)}; }

Refusal NotUnique(std::string_view field) {
  return {409, "uniqueness_error", fmt::format("{} is already used", field),
          Object({{"fields", Array({Object({{"name", field}})})}})};
}

Refusal OverLimit(std::string_view limit) {
  return {403, "resource_limit_exceeded", fmt::format("limit reached: {}", limit),
          Object({{"limits", Array({Object({{"name", limit}})})}})};
}

Refusal Unprocessable(std::string_view code, std::string_view message) { return {422, code, message}; }

}  // namespace slipway::fake::cloud
