// An HTTP/1.1 client.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/address.h"
#include "base/fd.h"
#include "net/tls.h"

namespace slipway::net {

using HttpHeaders = std::vector<std::pair<std::string, std::string>>;

// The value of the first header of that name, in any case; empty if there is none.
std::string FindHeader(const HttpHeaders& headers, std::string_view name);

struct HttpRequest {
  std::string method = "GET";
  std::string target;   // "/path?query", already escaped.
  HttpHeaders headers;  // Content-Length is added, and so are Host and User-Agent unless they are given.
  std::string body;
  // Gives up when the server is silent for this long, however far off the deadline is.
  std::optional<Duration> stall_timeout;

  std::string Header(std::string_view name) const { return FindHeader(headers, name); }
};

struct HttpResponse {
  int status = 0;
  HttpHeaders headers;
  std::string body;

  std::string Header(std::string_view name) const { return FindHeader(headers, name); }
  bool successful() const { return status >= 200 && status < 300; }
};

// Takes the next piece of a body. An error stops the transfer and is returned unchanged.
using BodySink = std::function<Status(std::string_view piece)>;
// Opens a connection that leads to the origin: through a proxy's tunnel, say, or a Unix socket.
using Dialer = std::function<Result<Fd>(const Context&)>;

// The longest body that is held in memory. A streamed one has no limit.
inline constexpr size_t kMaxHttpBody = size_t{512} << 20;

// Talks to one origin over a pool of kept-alive connections. Thread-safe. It never repeats a request, and any
// response, whatever its status, is a success. A failure's kind says what became of the request:
//   kUnavailable     it was surely not sent
//   kOutcomeUnknown  it may have been carried out, but no whole response came, in time or at all
//   kRefused         it is malformed, or one side distrusts the other's certificate
//   kCancelled       the context was cancelled, before or after it was sent
class HttpClient {
 public:
  // Plain HTTP without `tls`. Faults in the options are reported by the first request.
  HttpClient(HostPort origin, std::optional<TlsOptions> tls, Dialer dialer = nullptr);
  HttpClient(HttpClient&&) noexcept;
  HttpClient& operator=(HttpClient&&) noexcept;
  ~HttpClient();

  Result<HttpResponse> Send(const HttpRequest& request, const Context& context) const;
  // The body of a 2xx response goes to `sink` as it arrives; any other is left in the response.
  Result<HttpResponse> Stream(const HttpRequest& request, const BodySink& sink, const Context& context) const;

  const HostPort& origin() const;
  // How many connections have been made so far.
  size_t connections_opened() const;

 private:
  class Pool;
  std::unique_ptr<Pool> pool_;
};

// Whether a request failed because the server closed the connection in good order without sending a byte, as
// one does that drops an idle connection just when a request is on its way. The kind is kOutcomeUnknown.
bool ClosedBeforeResponse(const Error& error);

}  // namespace slipway::net
