// The sessions with a cluster's hosts, by name.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "clients/session.h"

namespace slipway::clients {

// Thread-safe. A session is opened by the first call that needs it, and again after it has broken.
class Fleet {
 public:
  using Connector =
      std::function<Result<std::unique_ptr<Session>>(const std::string& address, const Context&)>;

  // `width` is how many hosts are talked to at once; with 1, no thread is ever started.
  Fleet(Connector connect, size_t width) : connect_(std::move(connect)), width_(width) {}
  ~Fleet();

  size_t width() const { return width_; }
  // Says where SSH reaches the host.
  void Introduce(const std::string& host, const std::string& address);
  Result<std::shared_ptr<Session>> Open(const std::string& host, const Context& context);
  // Ends the session, if there is one. A later call opens another.
  void Close(const std::string& host);

  // For requests that are quick, unless the caller allows longer.
  static constexpr Duration kUsualTimeout = 60s;
  template <class Request>
  Result<typename Request::Reply> Call(const std::string& host, const Request& request,
                                       const Context& context, Duration timeout = kUsualTimeout,
                                       std::string_view body = {}) {
    TRY_ASSIGN(const auto session, Open(host, context));
    return clients::Call(*session, request, context.WithTimeout(timeout), body);
  }

 private:
  struct Link {
    std::string address;
    std::timed_mutex opening;
    std::shared_ptr<Session> session;
  };

  Connector connect_;
  size_t width_;
  std::mutex mutex_;
  std::map<std::string, Link> links_;
};

}  // namespace slipway::clients
