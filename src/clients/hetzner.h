// The one way to Hetzner Cloud's API: pages, actions, the rate limit and retries.
#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "doc/value.h"
#include "net/http.h"

namespace slipway::clients {

// Takes a request whose target is relative to the API's base, and adds the token. Fails as HttpClient does.
using HetznerTransport = std::function<Result<net::HttpResponse>(net::HttpRequest, const Context&)>;
// From HCLOUD_TOKEN and HCLOUD_ENDPOINT. A fault in either is reported by each request.
HetznerTransport HetznerFromEnvironment();

// Thread-safe.
class Hetzner {
 public:
  explicit Hetzner(HetznerTransport transport) : transport_(std::move(transport)) {}

  // Repeats, a bounded number of times, a read that failed and a change that was surely not made. Any other
  // change is kOutcomeUnknown: look before making it again. What does not exist is kNotFound.
  Result<doc::Value> Call(const std::string& method, const std::string& path, const doc::Value& body,
                          const Context& context);
  Result<doc::Value> Get(const std::string& path, const Context& context) {
    return Call("GET", path, {}, context);
  }
  // Every page of "servers" or the like. `query` is escaped already.
  Result<doc::Value::List> List(const std::string& kind, const std::string& query, const Context& context);
  // Until every action in the reply has ended. All threads' actions are asked about together.
  Status Await(const doc::Value& reply, const Context& context);

 private:
  Result<net::HttpResponse> SendInTurn(const net::HttpRequest& request, const Context& context);
  Status AwaitActions(const std::vector<std::int64_t>& ids, const Context& context);
  Status Poll(const std::vector<std::int64_t>& ids, const Context& context);

  HetznerTransport transport_;
  std::mutex mutex_;
  bool budget_low_ = false;
  Duration next_request_{};
  std::map<std::int64_t, std::optional<Status>> actions_;  // Those waited for, and how each has ended.
  bool polling_ = false;
  Duration next_poll_{};
};

}  // namespace slipway::clients
