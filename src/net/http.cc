#include "net/http.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <mutex>

#include "base/text.h"
#include "net/response_parser.h"
#include "net/socket.h"

namespace slipway::net {
namespace {

using Connection = std::unique_ptr<Stream>;

constexpr std::string_view kClosedBeforeResponse = "the server closed the connection without answering";
constexpr size_t kMaxIdleConnections = 16;
constexpr size_t kWriteSize = 256 << 10;
// Shorter than servers keep an idle connection, so that it is seldom closed just as a request sets out.
constexpr Duration kMaxIdleTime = 50s;

bool IsVisibleAscii(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](unsigned char c) { return c > ' ' && c <= '~'; });
}

bool IsToken(std::string_view text) {
  return IsVisibleAscii(text) && text.find_first_of("\"(),/:;<=>?@[\\]{}") == std::string_view::npos;
}

bool IsHeaderValue(std::string_view text) {
  return std::ranges::none_of(text, [](unsigned char c) { return (c < ' ' && c != '\t') || c == 0x7f; });
}

Result<std::string> Serialize(const HttpRequest& request, const std::string& host) {
  if (!IsToken(request.method)) return Refused("'{}' is not an HTTP method", Printable(request.method));
  if (!IsVisibleAscii(request.target))
    return Refused("the request's path is empty or has characters that are not escaped");
  HttpHeaders headers = request.headers;
  if (request.Header("Host").empty()) headers.emplace(headers.begin(), "Host", host);
  if (request.Header("User-Agent").empty()) headers.emplace_back("User-Agent", "slipway");
  std::erase_if(headers, [](const auto& header) {
    const std::string name = Lower(header.first);
    return name == "content-length" || name == "transfer-encoding";
  });
  if (!request.body.empty() || (request.method != "GET" && request.method != "HEAD")) {
    headers.emplace_back("Content-Length", std::to_string(request.body.size()));
  }
  std::string text = fmt::format("{} {} HTTP/1.1\r\n", request.method, request.target);
  for (const auto& [name, value] : headers) {
    if (!IsToken(name)) return Refused("'{}' is not the name of an HTTP header", Printable(name));
    // The value is not quoted: it may be a secret.
    if (!IsHeaderValue(value))
      return Refused("the header {} has a line break or another control character", name);
    text += name + ": " + value + "\r\n";
  }
  return text + "\r\n" + request.body;
}

Context UntilStalled(const HttpRequest& request, const Context& context) {
  return request.stall_timeout ? context.WithTimeout(*request.stall_timeout) : context;
}

// In pieces, so that a long body on a slow line is not taken for a stall.
Status Transmit(Stream& connection, std::string_view bytes, const HttpRequest& request,
                const Context& context) {
  for (size_t at = 0; at < bytes.size(); at += kWriteSize)
    TRY(connection.Write(bytes.substr(at, kWriteSize), UntilStalled(request, context)));
  return {};
}

Status Receive(Stream& connection, const HttpRequest& request, ResponseParser& parser,
               const Context& context) {
  std::array<char, 32 << 10> buffer;
  for (bool first = true; !parser.done(); first = false) {
    TRY_ASSIGN(const size_t count, connection.Read(buffer, UntilStalled(request, context)));
    if (count == 0) return first ? Unavailable("{}", kClosedBeforeResponse) : parser.FeedEnd();
    TRY(parser.Feed({buffer.data(), count}));
  }
  return {};
}

}  // namespace

class HttpClient::Pool {
 public:
  Pool(HostPort origin, std::optional<TlsOptions> tls, Dialer dialer)
      : origin_(std::move(origin)), tls_options_(std::move(tls)), dialer_(std::move(dialer)) {}

  const HostPort& origin() const { return origin_; }
  size_t opened() const { return opened_; }

  Result<HttpResponse> Exchange(const HttpRequest& request, const BodySink* sink, const Context& context) {
    const std::string where = origin_.ToString();
    TRY_ASSIGN(const std::string bytes, Serialize(request, HostHeader()));
    TRY_ASSIGN(Connection connection, Acquire(UntilStalled(request, context)));
    TRY(context.Check().Within(where));

    ResponseParser parser(request.method == "HEAD", sink);
    const Status sent = Transmit(*connection, bytes, request, context);
    // A server that stopped reading may have said why, so a failed write is followed by a read all the same.
    const Status received = Receive(*connection, request, parser, context);
    if (received.ok()) {
      if (sent.ok() && parser.reusable()) Release(std::move(connection));
      return parser.Take();
    }
    if (parser.sink_failed() || received.Is(ErrorKind::kCancelled)) return received.error();
    // What broke this connection may have broken the others without a trace, as a power cut does.
    DropIdle();
    const bool rejected = tls_options_ && received.Is(ErrorKind::kRefused);
    return Error{rejected ? ErrorKind::kRefused : ErrorKind::kOutcomeUnknown, received.error().message}
        .Within(where);
  }

 private:
  struct Idle {
    Connection connection;
    Duration since;
  };

  std::string HostHeader() const {
    const std::string text = origin_.ToString();
    return origin_.port == (tls_options_ ? 443 : 80) ? text.substr(0, text.rfind(':')) : text;
  }

  Result<Connection> Acquire(const Context& context) {
    for (const std::lock_guard lock(mutex_); !idle_.empty();) {
      Idle latest = std::move(idle_.back());
      idle_.pop_back();
      if (Clock::Real().Monotonic() - latest.since < kMaxIdleTime && latest.connection->IsIdle()) {
        return std::move(latest.connection);
      }
    }
    TRY_ASSIGN(Connection connection, Open(context));
    ++opened_;
    return connection;
  }

  Result<Connection> Open(const Context& context) {
    if (tls_options_) {
      std::call_once(tls_made_, [this] { tls_ = TlsClient::Create(*tls_options_); });
      TRY(*tls_);
    }
    TRY_ASSIGN(Fd socket, dialer_ ? dialer_(context) : Connect(origin_, context));
    if (!tls_options_) return PlainStream(std::move(socket));
    TRY_ASSIGN(Connection secured, (*tls_)
                                       ->Handshake(std::move(socket), origin_.host, context)
                                       .Within("TLS handshake with " + origin_.ToString()));
    return secured;
  }

  void Release(Connection connection) {
    const std::lock_guard lock(mutex_);
    if (idle_.size() == kMaxIdleConnections) idle_.erase(idle_.begin());
    idle_.push_back({std::move(connection), Clock::Real().Monotonic()});
  }

  void DropIdle() {
    const std::lock_guard lock(mutex_);
    idle_.clear();
  }

  const HostPort origin_;
  const std::optional<TlsOptions> tls_options_;
  const Dialer dialer_;
  std::once_flag tls_made_;
  std::optional<Result<TlsClient>> tls_;
  std::atomic<size_t> opened_ = 0;
  std::mutex mutex_;
  std::vector<Idle> idle_;
};

HttpClient::HttpClient(HostPort origin, std::optional<TlsOptions> tls, Dialer dialer)
    : pool_(std::make_unique<Pool>(std::move(origin), std::move(tls), std::move(dialer))) {}
HttpClient::HttpClient(HttpClient&&) noexcept = default;
HttpClient& HttpClient::operator=(HttpClient&&) noexcept = default;
HttpClient::~HttpClient() = default;

Result<HttpResponse> HttpClient::Send(const HttpRequest& request, const Context& context) const {
  return pool_->Exchange(request, nullptr, context);
}

Result<HttpResponse> HttpClient::Stream(const HttpRequest& request, const BodySink& sink,
                                        const Context& context) const {
  return pool_->Exchange(request, &sink, context);
}

const HostPort& HttpClient::origin() const { return pool_->origin(); }
size_t HttpClient::connections_opened() const { return pool_->opened(); }

std::string FindHeader(const HttpHeaders& headers, std::string_view name) {
  const std::string wanted = Lower(name);
  for (const auto& [candidate, value] : headers) {
    if (Lower(candidate) == wanted) return value;
  }
  return {};
}

bool ClosedBeforeResponse(const Error& error) {
  return error.kind == ErrorKind::kOutcomeUnknown && error.message.ends_with(kClosedBeforeResponse);
}

}  // namespace slipway::net
