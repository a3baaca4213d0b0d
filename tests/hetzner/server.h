// Serves the stand-in over HTTP, on loopback only. Outside /v1, and without a token, it offers shell tests:
//   GET  /control/state, /control/calls, /control/violations   JSON
//   GET  /control/user-data/ID                                 the text itself
//   POST /control/drop-reply?after=N      carries out the Nth next API request, and closes without a reply
//   POST /control/fail-action?command=C   see Hetzner::FailNextAction
//   POST /control/throttle?remaining=N    sets the rate budget, by default to 0
//   POST /control/refuse?count=N&status=S&code=C   see Hetzner::RefuseNext
#pragma once

#include <mutex>
#include <set>
#include <thread>

#include "hetzner/hetzner.h"
#include "net/stream.h"

namespace slipway::fake {

class Server {
 public:
  // Serves, and calls Tick, until it is destroyed. Throws if it cannot listen, or if that is not loopback.
  explicit Server(Hetzner& hetzner, const HostPort& where = {"127.0.0.1", 0});
  ~Server();

  // "http://127.0.0.1:PORT/v1"
  std::string endpoint() const { return where_.Url("http") + "/v1"; }
  const HostPort& where() const { return where_; }
  // 1 is the very next request to the API.
  void DropReply(std::int64_t after);

 private:
  Status Converse(net::Stream& stream, const Context& context);
  net::HttpResponse Control(const net::HttpRequest& http);
  bool DropsThisReply();

  Hetzner& hetzner_;
  Fd listener_;
  HostPort where_;
  const Context running_;
  std::mutex mutex_;
  std::int64_t requests_ = 0;
  std::set<std::int64_t> to_drop_;
  std::jthread acceptor_, ticker_;
};

}  // namespace slipway::fake
