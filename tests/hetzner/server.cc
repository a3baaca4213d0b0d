#include "hetzner/server.h"

#include <array>
#include <stdexcept>

#include "base/text.h"
#include "doc/json.h"
#include "hetzner/request.h"
#include "net/server.h"
#include "net/socket.h"

namespace slipway::fake {
namespace {

constexpr size_t kLongestRequest = size_t{4} << 20;
constexpr Duration kTickInterval = 20ms;
// Every client comes from the one address, and keeps its connections.
constexpr net::ServerLimits kLimits{
    .connections = 1024, .connections_per_address = 1024, .burst = 100'000, .interval = 1ms, .exchange = 24h};

// `bytes` holds what has been read from the stream and not yet used.
Result<net::HttpRequest> ReadRequest(net::Stream& stream, std::string& bytes, const Context& context) {
  const auto read_more = [&]() -> Status {
    if (bytes.size() > kLongestRequest) return Refused("the request is too long");
    std::array<char, 16384> buffer{};
    TRY_ASSIGN(const size_t count, stream.Read(buffer, context));
    bytes.append(buffer.data(), count);
    return count > 0 ? Status() : Unavailable("closed");
  };
  while (bytes.find("\r\n\r\n") == std::string::npos) TRY(read_more());
  const size_t head_size = bytes.find("\r\n\r\n") + 4;
  const std::vector<std::string> lines = Lines(Trim(std::string_view(bytes).substr(0, head_size)));
  const std::vector<std::string> start = Words(lines.empty() ? "" : lines.front());
  if (start.size() != 3) return Refused("not HTTP");
  net::HttpRequest request{.method = start[0], .target = start[1]};
  for (size_t i = 1; i < lines.size(); ++i) {
    const std::string_view line = lines[i];
    request.headers.emplace_back(line.substr(0, line.find(':')), Trim(line.substr(line.find(':') + 1)));
  }
  const std::int64_t length = ParseInteger(request.Header("Content-Length")).value_or(0);
  if (length < 0 || !request.Header("Transfer-Encoding").empty()) return Refused("the body needs a length");
  const auto body_size = static_cast<size_t>(length);
  while (bytes.size() < head_size + body_size) TRY(read_more());
  request.body = bytes.substr(head_size, body_size);
  bytes.erase(0, head_size + body_size);
  return request;
}

std::string Serialize(const net::HttpResponse& response) {
  std::string text = fmt::format("HTTP/1.1 {} Reply\r\n", response.status);
  if (response.status != 204) text += fmt::format("Content-Length: {}\r\n", response.body.size());
  for (const auto& [name, value] : response.headers) text += fmt::format("{}: {}\r\n", name, value);
  return text + "\r\n" + response.body;
}

net::HttpResponse Json(const doc::Value& value) {
  return {200, {{"Content-Type", "application/json"}}, doc::ToJson(value) + "\n"};
}

doc::Value Described(const std::vector<Call>& calls) {
  doc::Value list = doc::Array();
  for (const auto& [method, target, body, status] : calls)
    list.Append(doc::Object({{"method", method}, {"target", target}, {"body", body}, {"status", status}}));
  return list;
}

}  // namespace

Server::Server(Hetzner& hetzner, const HostPort& where) : hetzner_(hetzner), where_(where) {
  const Result<IpAddress> address = IpAddress::Parse(where.host);
  if (!address.ok() || !address->IsLoopback())
    throw std::runtime_error(where.host + " is not a loopback address");
  Result<Fd> listener = net::Listen(where);
  if (!listener.ok()) throw std::runtime_error(listener.error().message);
  listener_ = std::move(*listener);
  where_.port = net::LocalPort(listener_.get()).ValueOr(0);

  acceptor_ = std::jthread([this] {
    const auto converse = [this](Fd socket, const std::string& /*from*/, const Context& context) {
      std::ignore = Converse(*net::PlainStream(std::move(socket)), context);
    };
    std::ignore = net::Serve(listener_, kLimits, converse, running_);
  });
  ticker_ = std::jthread([this] {
    while (running_.Sleep(kTickInterval).ok()) hetzner_.Tick();
  });
}

Server::~Server() { running_.Cancel(); }

void Server::DropReply(std::int64_t after) {
  const std::lock_guard lock(mutex_);
  to_drop_.insert(requests_ + after);
}

bool Server::DropsThisReply() {
  const std::lock_guard lock(mutex_);
  return to_drop_.erase(++requests_) > 0;
}

Status Server::Converse(net::Stream& stream, const Context& context) {
  std::string unread;
  for (;;) {
    TRY_ASSIGN(const net::HttpRequest request, ReadRequest(stream, unread, context));
    const bool controls = request.target.starts_with("/control/");
    const bool drops = !controls && DropsThisReply();
    const net::HttpResponse response = controls ? Control(request) : hetzner_.Handle(request);
    if (drops) return {};
    TRY(stream.Write(Serialize(response), context.WithTimeout(60s)));
    if (Lower(request.Header("Connection")) == "close") return {};
  }
}

net::HttpResponse Server::Control(const net::HttpRequest& http) {
  const cloud::Request request(http.method, http.target);
  const std::string what = request.method + " " + request.path[1];
  const auto number = [&](std::string_view name, int otherwise) {
    return static_cast<int>(ParseInteger(request.Parameter(name)).value_or(otherwise));
  };
  if (what == "GET state") return Json(hetzner_.State());
  if (what == "GET calls") return Json(Described(hetzner_.calls()));
  if (what == "GET violations") return Json(hetzner_.violations());
  if (what == "GET user-data")
    return {.status = 200, .body = hetzner_.UserData(ParseInteger(request.path.back()).value_or(0))};
  if (what == "POST drop-reply") {
    DropReply(number("after", 1));
  } else if (what == "POST fail-action" && !request.Parameter("command").empty()) {
    hetzner_.FailNextAction(request.Parameter("command"));
  } else if (what == "POST throttle") {
    hetzner_.SetRateBudget(number("remaining", 0));
  } else if (what == "POST refuse") {
    hetzner_.RefuseNext(number("count", 1), number("status", 503), request.Parameter("code"));
  } else {
    return {.status = 404, .body = "no such control\n"};
  }
  return {.status = 204};
}

}  // namespace slipway::fake
