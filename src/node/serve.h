// The agent's side of a session: see clients/frames.h.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "base/context.h"
#include "doc/value.h"

namespace slipway::node {

// More are answered with kUnavailable.
inline constexpr size_t kMaxRunningRequests = 256;

struct SessionHandler {
  // Called on a thread of its own for each request.
  std::function<Result<doc::Value>(std::string_view method, const doc::Value& arguments,
                                   std::string_view body, const Context&)>
      handle;
  // Called once, when the session has ended and every request has been cancelled. Some may still be running.
  std::function<void()> disconnect;
};

// Says hello and answers requests until the input ends, a write fails or `context` ends, all of which are
// success. Returns when the last request has. SIGPIPE must be ignored.
Status Serve(int input, int output, const SessionHandler& handler, const Context& context);

// If `executable` was sent for this session only, removes it, any such copies that a power cut left beside
// it, and their folder if that is then empty.
void RemoveAgentCopy(const std::string& executable);

}  // namespace slipway::node
