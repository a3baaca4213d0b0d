// A server for short exchanges with clients that are not trusted yet.
#pragma once

#include <functional>
#include <string>

#include "net/stream.h"

namespace slipway::net {

struct ServerLimits {
  // One more ends the oldest, so that those who say nothing cannot keep others out.
  size_t connections = 128;
  size_t connections_per_address = 8;
  // New connections from one address.
  int burst = 60;
  Duration interval = 250ms;
  Duration exchange = 30s;  // From accepting a connection to closing it.
};

using ConnectionHandler = std::function<void(Fd socket, const std::string& from, const Context&)>;

// Runs `handle` on a thread of its own for each connection, and resets those that are over a limit. Returns
// once `context` has ended, and the last handler has.
Status Serve(const Fd& listener, const ServerLimits& limits, const ConnectionHandler& handle,
             const Context& context);

// Reads as far as `end`, which is left out. More than `limit` bytes before it are kRefused.
Result<std::string> ReadUntil(Stream& stream, std::string_view end, size_t limit, const Context& context);

}  // namespace slipway::net
