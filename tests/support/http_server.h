// An HTTP or HTTPS server on loopback that answers as a test tells it to, well or badly.
#pragma once

#include <array>
#include <atomic>
#include <mutex>
#include <thread>

#include "base/text.h"
#include "net/http.h"
#include "net/socket.h"
#include "support/testing.h"

namespace slipway::testing {

// Long enough never to pass on an overloaded machine: it only keeps a broken test from hanging.
inline Context Patiently() { return Context().WithTimeout(120s); }

// Whether `condition` comes true in good time.
inline bool Eventually(const std::function<bool()>& condition) {
  return WaitUntil(Patiently(), 2ms, [&] { return condition() ? Status() : Unavailable("not yet"); }).ok();
}

// A CA that issues certificates which are valid now.
class TestCa {
 public:
  std::string pem() const { return authority_.certificate.ToPem(); }

  // A certificate and key for `spec`. It trusts nobody until `ca_pem` is set.
  net::TlsOptions Identity(const crypto::CertificateSpec& spec, crypto::Validity validity = Today()) const {
    const crypto::PrivateKey key = Must(crypto::PrivateKey::Generate());
    return {.certificate_pem = Must(crypto::Issue(authority_, spec, key.public_key(), validity)).ToPem(),
            .key_pem = key.ToPem()};
  }
  // For 127.0.0.1 and one name.
  net::TlsOptions Server(const std::string& name = "localhost") const {
    return Identity({.common_name = "server",
                     .dns_names = {name},
                     .addresses = {Must(IpAddress::Parse("127.0.0.1"))},
                     .server = true});
  }

  static crypto::Validity Today() {
    const std::int64_t now = Clock::Real().UnixSeconds();
    return {now - 86400, now + 86400};
  }

 private:
  crypto::Authority authority_ = Must(crypto::MakeAuthority("test-ca", Today()));
};

struct Reply {
  enum class Then { kKeepOpen, kClose, kReset, kHang };

  int status = 200;
  std::string body;
  net::HttpHeaders headers;
  std::optional<std::string> raw;  // Sent in place of the three above.
  // Has the connection after the reply is sent, and before `then` happens.
  std::function<void(net::Stream&, const Context&)> take_over;
  Then then = Then::kKeepOpen;
};

class HttpServer {
 public:
  // Called on one thread for each connection.
  using Handler = std::function<Reply(const net::HttpRequest&)>;

  explicit HttpServer(Handler handler, const std::optional<net::TlsOptions>& tls = std::nullopt)
      : handler_(std::move(handler)) {
    if (tls) tls_ = Must(net::TlsServer::Create(*tls));
    acceptor_ = std::thread([this] { AcceptAll(); });
  }
  ~HttpServer() {
    running_.Cancel();
    acceptor_.join();
  }

  HostPort where() const { return {"127.0.0.1", Must(net::LocalPort(listener_.get()))}; }
  std::string Url(const std::string& path = "") const { return where().Url(tls_ ? "https" : "http") + path; }

  int accepted() const { return accepted_; }
  int closed() const { return closed_; }
  std::vector<net::HttpRequest> requests() const {
    const std::lock_guard lock(mutex_);
    return requests_;
  }

 private:
  void AcceptAll() {
    std::vector<std::jthread> connections;
    for (;;) {
      Result<Fd> socket = net::Accept(listener_.get(), running_);
      if (!socket.ok()) return;
      ++accepted_;
      connections.emplace_back([this, fd = std::move(*socket)]() mutable {
        std::ignore = Serve(std::move(fd));
        ++closed_;
      });
    }
  }

  Status Serve(Fd socket) {
    std::unique_ptr<net::Stream> stream;
    if (tls_) {
      TRY_ASSIGN(stream, tls_->Handshake(std::move(socket), running_));
    } else {
      stream = net::PlainStream(std::move(socket));
    }
    for (;;) {
      TRY_ASSIGN(const net::HttpRequest request, ReadRequest(*stream));
      {
        const std::lock_guard lock(mutex_);
        requests_.push_back(request);
      }
      const Reply reply = handler_(request);
      TRY(stream->Write(reply.raw.value_or(Serialize(reply)), running_));
      if (reply.take_over) reply.take_over(*stream, running_);
      if (reply.then == Reply::Then::kReset) net::Reset(stream->socket());
      if (reply.then == Reply::Then::kHang) return running_.Sleep(1h);
      if (reply.then != Reply::Then::kKeepOpen) return {};
    }
  }

  Result<net::HttpRequest> ReadRequest(net::Stream& stream) const {
    std::string bytes;
    const auto read_more = [&]() -> Status {
      std::array<char, 16384> buffer{};
      TRY_ASSIGN(const size_t count, stream.Read(buffer, running_));
      bytes.append(buffer.data(), count);
      return count > 0 ? Status() : Unavailable("closed");
    };
    while (bytes.find("\r\n\r\n") == std::string::npos) TRY(read_more());
    const size_t head_size = bytes.find("\r\n\r\n") + 4;
    const std::vector<std::string> lines = Lines(Trim(std::string_view(bytes).substr(0, head_size)));
    const std::vector<std::string> start = Words(lines.at(0));
    net::HttpRequest request{.method = start.at(0), .target = start.at(1)};
    for (size_t i = 1; i < lines.size(); ++i) {
      const size_t colon = lines[i].find(':');
      request.headers.emplace_back(lines[i].substr(0, colon), Trim(lines[i].substr(colon + 1)));
    }
    const auto body_size = static_cast<size_t>(ParseInteger(request.Header("Content-Length")).value_or(0));
    while (bytes.size() < head_size + body_size) TRY(read_more());
    request.body = bytes.substr(head_size);
    return request;
  }

  static std::string Serialize(const Reply& reply) {
    std::string head =
        fmt::format("HTTP/1.1 {} Reply\r\nContent-Length: {}\r\n", reply.status, reply.body.size());
    for (const auto& [name, value] : reply.headers) head += name + ": " + value + "\r\n";
    return head + "\r\n" + reply.body;
  }

  const Handler handler_;
  const Fd listener_ = Must(net::Listen({"127.0.0.1", 0}));
  const Context running_;
  std::optional<net::TlsServer> tls_;
  std::atomic<int> accepted_ = 0;
  std::atomic<int> closed_ = 0;
  mutable std::mutex mutex_;
  std::vector<net::HttpRequest> requests_;
  std::thread acceptor_;
};

}  // namespace slipway::testing
