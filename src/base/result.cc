#include "base/result.h"

#include <array>
#include <cerrno>
#include <system_error>

namespace slipway {
namespace {

constexpr std::array<std::string_view, 5> kKindNames{"refused", "not-found", "unavailable", "outcome-unknown",
                                                     "cancelled"};

ErrorKind KindOf(int code) {
  switch (code) {
    case ENOENT:
      return ErrorKind::kNotFound;
    case ECONNREFUSED:
    case ECONNRESET:
    case ECONNABORTED:
    case EHOSTUNREACH:
    case EHOSTDOWN:
    case ENETUNREACH:
    case ENETDOWN:
    case ETIMEDOUT:
    case EPIPE:
    case EAGAIN:
      return ErrorKind::kUnavailable;
    default:
      return ErrorKind::kRefused;
  }
}

}  // namespace

std::string_view Name(ErrorKind kind) { return kKindNames.at(static_cast<size_t>(kind)); }

ErrorKind ErrorKindNamed(std::string_view name) {
  for (size_t i = 0; i < kKindNames.size(); ++i) {
    if (kKindNames[i] == name) return static_cast<ErrorKind>(i);
  }
  return ErrorKind::kRefused;
}

Error SystemError(std::string_view action) { return SystemError(action, errno); }

Error SystemError(std::string_view action, int code) {
  return {KindOf(code), fmt::format("{}: {}", action, std::generic_category().message(code))};
}

}  // namespace slipway
