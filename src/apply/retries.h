// Calls that are repeated until etcd or the API takes them.
#pragma once

#include <optional>
#include <string>
#include <type_traits>

#include "apply/run.h"

namespace slipway::apply {

inline constexpr Duration kApiTimeout = 2min;

// Run::Retry, for an attempt that gives a Result.
template <class Attempt, class Outcome = std::invoke_result_t<Attempt>>
Outcome RetryForValue(const Run& run, const model::Step& step, Duration timeout, const Context& context,
                      const Attempt& attempt) {
  std::optional<Outcome> last;
  TRY(run.Retry(step, timeout, context, [&]() -> Status {
    TRY(last.emplace(attempt()));
    return {};
  }));
  return std::move(*last);
}

// Null if it does not exist.
inline Result<doc::Value> GetObject(Run& run, const model::Step& step, const std::string& path,
                                    const Context& context) {
  return RetryForValue(run, step, kApiTimeout, context, [&] { return run.api().Get(path, context); });
}

inline Status PatchObject(Run& run, const model::Step& step, const std::string& path, const doc::Value& patch,
                          const Context& context) {
  return run.Retry(step, kApiTimeout, context, [&] { return run.api().MergePatch(path, patch, context); });
}

}  // namespace slipway::apply
