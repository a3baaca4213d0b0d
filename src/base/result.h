// Failures as values. The kind tells a caller what it may conclude; the message is for a person.
#pragma once

#include <fmt/core.h>

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

namespace slipway {

enum class ErrorKind {
  kRefused,         // It did not happen, and asking again will not help.
  kNotFound,        // The thing is known to be absent.
  kUnavailable,     // It did not happen, but may work later.
  kOutcomeUnknown,  // It may or may not have happened: observe again.
  kCancelled,
};

std::string_view Name(ErrorKind kind);
// An unknown name reads as kRefused.
ErrorKind ErrorKindNamed(std::string_view name);

struct Error {
  ErrorKind kind = ErrorKind::kRefused;
  std::string message;

  // The same failure, as "context: message".
  Error Within(std::string_view context) const { return {kind, std::string(context) + ": " + message}; }
};

template <class... Args>
Error Refused(fmt::format_string<Args...> format, Args&&... args) {
  return {ErrorKind::kRefused, fmt::format(format, std::forward<Args>(args)...)};
}
template <class... Args>
Error NotFound(fmt::format_string<Args...> format, Args&&... args) {
  return {ErrorKind::kNotFound, fmt::format(format, std::forward<Args>(args)...)};
}
template <class... Args>
Error Unavailable(fmt::format_string<Args...> format, Args&&... args) {
  return {ErrorKind::kUnavailable, fmt::format(format, std::forward<Args>(args)...)};
}
template <class... Args>
Error OutcomeUnknown(fmt::format_string<Args...> format, Args&&... args) {
  return {ErrorKind::kOutcomeUnknown, fmt::format(format, std::forward<Args>(args)...)};
}

// "action: description of errno". ENOENT is kNotFound, network trouble kUnavailable, the rest kRefused.
Error SystemError(std::string_view action);
Error SystemError(std::string_view action, int code);

template <class T>
class [[nodiscard]] Result {
 public:
  Result(T value) : state_(std::in_place_index<0>, std::move(value)) {}
  template <class U>
    requires(std::is_convertible_v<U &&, T> && !std::is_same_v<std::remove_cvref_t<U>, T> &&
             !std::is_same_v<std::remove_cvref_t<U>, Result> &&
             !std::is_same_v<std::remove_cvref_t<U>, Error>)
  Result(U&& value) : state_(std::in_place_index<0>, std::forward<U>(value)) {}
  Result(Error error) : state_(std::in_place_index<1>, std::move(error)) {}

  bool ok() const { return state_.index() == 0; }
  bool Is(ErrorKind kind) const { return !ok() && error().kind == kind; }
  const Error& error() const { return std::get<1>(state_); }

  T& operator*() & { return std::get<0>(state_); }
  const T& operator*() const& { return std::get<0>(state_); }
  T&& operator*() && { return std::get<0>(std::move(state_)); }
  T* operator->() { return &std::get<0>(state_); }
  const T* operator->() const { return &std::get<0>(state_); }

  T ValueOr(T fallback) && { return ok() ? std::get<0>(std::move(state_)) : std::move(fallback); }
  // Adds context to a failure and passes a value through.
  Result Within(std::string_view context) && { return ok() ? std::move(*this) : error().Within(context); }

 private:
  std::variant<T, Error> state_;
};

template <>
class [[nodiscard]] Result<void> {
 public:
  Result() = default;
  Result(Error error) : error_(std::move(error)) {}

  bool ok() const { return !error_; }
  bool Is(ErrorKind kind) const { return error_ && error_->kind == kind; }
  const Error& error() const { return *error_; }
  Result Within(std::string_view context) && { return ok() ? Result() : error_->Within(context); }

 private:
  std::optional<Error> error_;
};

// Success is `return {};`.
using Status = Result<void>;

}  // namespace slipway

#define SLIPWAY_JOIN_INNER(a, b) a##b
#define SLIPWAY_JOIN(a, b) SLIPWAY_JOIN_INNER(a, b)
#define SLIPWAY_TRY(name, ...)                                        \
  do {                                                                \
    if (auto&& name = (__VA_ARGS__); !name.ok()) return name.error(); \
  } while (false)
#define SLIPWAY_ASSIGN(name, target, ...) \
  auto name = (__VA_ARGS__);              \
  if (!name.ok()) return name.error();    \
  target = std::move(*name)

// Returns the error if the expression failed.
#define TRY(...) SLIPWAY_TRY(SLIPWAY_JOIN(tried_, __COUNTER__), __VA_ARGS__)
// TRY_ASSIGN(auto text, ReadFile(path)): returns the error, or assigns the value.
#define TRY_ASSIGN(target, ...) SLIPWAY_ASSIGN(SLIPWAY_JOIN(tried_, __COUNTER__), target, __VA_ARGS__)
