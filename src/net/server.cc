#include "net/server.h"

#include <algorithm>
#include <array>
#include <list>
#include <thread>

#include "net/rate_limit.h"
#include "net/socket.h"

namespace slipway::net {
namespace {

struct Connection {
  std::string from;
  Context context;
  std::atomic<bool> done = false;
  std::jthread thread;
};

}  // namespace

Status Serve(const Fd& listener, const ServerLimits& limits, const ConnectionHandler& handle,
             const Context& context) {
  RateLimit rate(limits.burst, limits.interval);
  std::list<Connection> open;
  while (context.Check().ok()) {
    Result<Fd> socket = Accept(listener.get(), context);
    if (!socket.ok()) {
      // Descriptors may have run out, and come back as connections end.
      std::ignore = context.Sleep(Context::kCheckInterval);
      continue;
    }
    open.remove_if([](const Connection& connection) { return connection.done.load(); });
    const std::string from = RemoteAddress(socket->get()).ValueOr({}).ToString();
    const auto from_there = static_cast<size_t>(std::ranges::count(open, from, &Connection::from));
    if (open.size() >= 2 * limits.connections || from_there >= limits.connections_per_address ||
        !rate.Allows(from, context.clock().Monotonic())) {
      Reset(*socket);
      continue;
    }
    const auto is_live = [](const Connection& other) { return !other.context.Cancelled(); };
    if (static_cast<size_t>(std::ranges::count_if(open, is_live)) >= limits.connections)
      std::ranges::find_if(open, is_live)->context.Cancel();
    Connection& connection = open.emplace_back();
    connection.from = from;
    connection.context = context.Child().WithTimeout(limits.exchange);
    connection.thread = std::jthread([&, accepted = std::move(*socket)]() mutable {
      handle(std::move(accepted), connection.from, connection.context);
      connection.done = true;
    });
  }
  return {};
}

Result<std::string> ReadUntil(Stream& stream, std::string_view end, size_t limit, const Context& context) {
  std::string text;
  std::array<char, 16384> buffer{};
  for (;;) {
    const size_t searched = text.size() - std::min(text.size(), end.size());
    TRY_ASSIGN(const size_t count, stream.Read(buffer, context));
    if (count == 0) return Unavailable("the connection was closed");
    text.append(buffer.data(), count);
    const size_t found = text.find(end, searched);
    if (std::min(found, text.size()) > limit) return Refused("the message is longer than {} bytes", limit);
    if (found != std::string::npos) return text.substr(0, found);
  }
}

}  // namespace slipway::net
