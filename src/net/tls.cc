#include "net/tls.h"

#include <openssl/ssl.h>
#include <openssl/x509v3.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "base/files.h"
#include "base/text.h"
#include "crypto/openssl.h"
#include "crypto/pem.h"

namespace slipway::net {
namespace {

using crypto::Owned;
using crypto::TakeLibraryError;
using Settings = std::shared_ptr<SSL_CTX>;
using NativeCertificate = Owned<X509, X509_free>;

constexpr std::array kRootBundles{
    "/etc/ssl/certs/ca-certificates.crt",                 // Debian, Ubuntu, Arch, Flatcar
    "/etc/pki/tls/certs/ca-bundle.crt",                   // Fedora, RHEL
    "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",  // newer Fedora
    "/etc/ssl/ca-bundle.pem",                             // SUSE
    "/etc/ssl/cert.pem",                                  // Alpine
};

// OpenSSL's own socket BIO uses write(), which raises SIGPIPE.
const BIO_METHOD* QuietSocketMethod() {
  static const BIO_METHOD* const method = [] {
    BIO_METHOD* quiet = BIO_meth_new(BIO_TYPE_SOURCE_SINK | BIO_get_new_index(), "quiet socket");
    BIO_meth_set_write(quiet, [](BIO* bio, const char* data, int size) {
      const ssize_t count =
          send(static_cast<Fd*>(BIO_get_data(bio))->get(), data, static_cast<size_t>(size), MSG_NOSIGNAL);
      BIO_clear_retry_flags(bio);
      if (count < 0 && (errno == EAGAIN || errno == EINTR)) BIO_set_retry_write(bio);
      return static_cast<int>(count);
    });
    BIO_meth_set_read(quiet, [](BIO* bio, char* data, int size) {
      const ssize_t count =
          recv(static_cast<Fd*>(BIO_get_data(bio))->get(), data, static_cast<size_t>(size), 0);
      BIO_clear_retry_flags(bio);
      if (count < 0 && (errno == EAGAIN || errno == EINTR)) BIO_set_retry_read(bio);
      return static_cast<int>(count);
    });
    BIO_meth_set_ctrl(
        quiet, [](BIO*, int command, long, void*) -> long { return command == BIO_CTRL_FLUSH ? 1 : 0; });
    return quiet;
  }();
  return method;
}

class Session final : public TlsStream {
 public:
  static Result<std::unique_ptr<Session>> Create(SSL_CTX* settings, Fd socket) {
    auto session = std::make_unique<Session>();
    session->socket_ = std::move(socket);
    session->ssl_.reset(SSL_new(settings));
    BIO* bio = session->ssl_ ? BIO_new(QuietSocketMethod()) : nullptr;
    if (bio == nullptr) return Refused("cannot start TLS: {}", TakeLibraryError());
    BIO_set_data(bio, &session->socket_);
    BIO_set_init(bio, 1);
    SSL_set_bio(session->ssl(), bio, bio);
    return session;
  }

  ~Session() override {
    if (ssl_ && !broken_ && socket_.valid() && SSL_is_init_finished(ssl()) == 1) SSL_shutdown(ssl());
    ERR_clear_error();
  }

  SSL* ssl() const { return ssl_.get(); }

  Status Handshake(int (*step)(SSL*), const Context& context) {
    TRY_ASSIGN(const bool open, Drive([&] { return step(ssl()); }, context));
    return open ? Status() : Unavailable("the connection was closed");
  }

  Result<size_t> Read(std::span<char> buffer, const Context& context) override {
    TRY(context.Check());
    size_t count = 0;
    TRY_ASSIGN(const bool open,
               Drive([&] { return SSL_read_ex(ssl(), buffer.data(), buffer.size(), &count); }, context));
    return open ? count : 0;
  }

  Status Write(std::string_view data, const Context& context) override {
    if (data.empty()) return {};
    size_t count = 0;
    TRY_ASSIGN(const bool open,
               Drive([&] { return SSL_write_ex(ssl(), data.data(), data.size(), &count); }, context));
    return open ? Status() : Unavailable("the connection was closed");
  }

  // Peeking takes in session tickets, which make the socket readable without being data.
  bool IsIdle() override {
    char byte = 0;
    ERR_clear_error();
    const bool idle = !broken_ && SSL_get_error(ssl(), SSL_peek(ssl(), &byte, 1)) == SSL_ERROR_WANT_READ;
    ERR_clear_error();
    return idle;
  }

  Fd& socket() override { return socket_; }

  std::optional<crypto::Certificate> PeerCertificate() const override {
    const X509* peer = SSL_get0_peer_certificate(ssl());
    if (peer == nullptr) return std::nullopt;
    const auto certificate = crypto::Certificate::FromDer(crypto::EncodeDer<X509>(i2d_X509, peer));
    return certificate.ok() ? std::optional(*certificate) : std::nullopt;
  }

  Status Join(Fd& from, Fd& to, const Context& context) override {
    std::string outgoing, incoming;
    std::vector<char> buffer(size_t{64} << 10);
    for (;;) {
      TRY(context.Check());
      std::array<pollfd, 3> watched{
          {{.fd = socket_.get()}, {.fd = -1, .events = POLLIN}, {.fd = -1, .events = POLLOUT}}};
      bool moved = false;
      // Gives how much it has moved, or nullopt at the end.
      const auto step = [&](auto operation, auto* bytes, size_t size) -> Result<std::optional<size_t>> {
        ERR_clear_error();
        errno = 0;
        size_t count = 0;
        const int result = operation(ssl(), bytes, size, &count);
        const int system_code = errno;
        const int code = SSL_get_error(ssl(), result);
        if (code == SSL_ERROR_ZERO_RETURN) return std::nullopt;
        if (code != SSL_ERROR_NONE && code != SSL_ERROR_WANT_READ && code != SSL_ERROR_WANT_WRITE)
          return Failure(code, system_code);
        if (code != SSL_ERROR_NONE) watched[0].events |= code == SSL_ERROR_WANT_READ ? POLLIN : POLLOUT;
        moved |= count > 0;
        return count;
      };
      if (outgoing.empty()) {
        const ssize_t count = read(from.get(), buffer.data(), buffer.size());
        if (count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR)) return {};
        outgoing.assign(buffer.data(), static_cast<size_t>(std::max<ssize_t>(count, 0)));
        if (outgoing.empty()) watched[1].fd = from.get();
      }
      if (!outgoing.empty()) {
        TRY_ASSIGN(const std::optional<size_t> sent, step(SSL_write_ex, outgoing.data(), outgoing.size()));
        if (!sent) return {};
        outgoing.erase(0, *sent);
      }
      if (incoming.empty()) {
        TRY_ASSIGN(const std::optional<size_t> received, step(SSL_read_ex, buffer.data(), buffer.size()));
        if (!received) return {};
        incoming.assign(buffer.data(), *received);
      }
      if (!incoming.empty()) {
        const ssize_t count = write(to.get(), incoming.data(), incoming.size());
        if (count < 0 && errno != EAGAIN && errno != EINTR) return {};
        incoming.erase(0, static_cast<size_t>(std::max<ssize_t>(count, 0)));
        moved |= count > 0;
        watched[2].fd = to.get();
      }
      if (watched[0].events == 0) watched[0].fd = -1;
      if (!moved) poll(watched.data(), watched.size(), static_cast<int>(Context::kCheckInterval.count()));
    }
  }

 private:
  // Repeats `operation` until it is done. False if the peer closed in good order instead.
  Result<bool> Drive(const std::function<int()>& operation, const Context& context) {
    for (;;) {
      ERR_clear_error();
      errno = 0;
      const int result = operation();
      const int system_code = errno;
      const int code = SSL_get_error(ssl(), result);
      if (code == SSL_ERROR_NONE) return true;
      if (code == SSL_ERROR_ZERO_RETURN) return false;
      if (code != SSL_ERROR_WANT_READ && code != SSL_ERROR_WANT_WRITE) return Failure(code, system_code);
      TRY(WaitFor(socket_.get(), code == SSL_ERROR_WANT_READ ? POLLIN : POLLOUT, context));
    }
  }

  Error Failure(int code, int system_code) {
    broken_ = true;
    const int reason = ERR_GET_REASON(ERR_peek_error());
    const std::string description = TakeLibraryError();
    if (code == SSL_ERROR_SYSCALL) {
      if (system_code == 0) return Unavailable("the connection ended abruptly");
      return Unavailable("{}", std::generic_category().message(system_code));
    }
    switch (reason) {
      case SSL_R_CERTIFICATE_VERIFY_FAILED: {
        const long verdict = SSL_get_verify_result(ssl());
        // Clocks differ, so a new certificate may become valid in a moment.
        return {verdict == X509_V_ERR_CERT_NOT_YET_VALID ? ErrorKind::kUnavailable : ErrorKind::kRefused,
                fmt::format("its certificate is not trusted: {}", X509_verify_cert_error_string(verdict))};
      }
      case SSL_R_PEER_DID_NOT_RETURN_A_CERTIFICATE:
        return Refused("it showed no certificate");
      case SSL_R_SSLV3_ALERT_BAD_CERTIFICATE:
      case SSL_R_SSLV3_ALERT_CERTIFICATE_EXPIRED:
      case SSL_R_SSLV3_ALERT_CERTIFICATE_UNKNOWN:
      case SSL_R_SSLV3_ALERT_UNSUPPORTED_CERTIFICATE:
      case SSL_R_TLSV13_ALERT_CERTIFICATE_REQUIRED:
      case SSL_R_TLSV1_ALERT_UNKNOWN_CA:
        return Refused("it did not accept our certificate: {}", description);
      case SSL_R_WRONG_VERSION_NUMBER:
        return Refused("it does not speak TLS");
      default:
        return Unavailable("TLS: {}", description);
    }
  }

  Fd socket_;
  Owned<SSL, SSL_free> ssl_;
  bool broken_ = false;
};

Result<std::vector<NativeCertificate>> ReadCertificates(const std::string& pem) {
  std::vector<NativeCertificate> certificates;
  for (const crypto::PemBlock& block : crypto::ReadPem(pem)) {
    if (block.label != "CERTIFICATE") continue;
    certificates.push_back(crypto::DecodeDer<X509, X509_free>(d2i_X509, block.der.value_or("")));
    if (!certificates.back()) return Refused("the certificate is damaged");
  }
  if (certificates.empty()) return Refused("no certificate found");
  return certificates;
}

Status UseIdentity(SSL_CTX* settings, const TlsOptions& options) {
  TRY_ASSIGN(const auto chain, ReadCertificates(options.certificate_pem));
  TRY_ASSIGN(const crypto::PrivateKey key, crypto::PrivateKey::FromPem(options.key_pem));
  if (SSL_CTX_use_cert_and_key(settings, chain.front().get(), key.native(), nullptr, 1) != 1) {
    return Refused("{}", TakeLibraryError());
  }
  for (size_t i = 1; i < chain.size(); ++i) {
    if (SSL_CTX_add1_chain_cert(settings, chain[i].get()) != 1) return Refused("{}", TakeLibraryError());
  }
  return {};
}

Status Trust(SSL_CTX* settings, const std::string& ca_pem) {
  TRY_ASSIGN(const auto authorities, ReadCertificates(ca_pem).Within("cannot use the CA"));
  for (const NativeCertificate& authority : authorities) {
    if (X509_STORE_add_cert(SSL_CTX_get_cert_store(settings), authority.get()) != 1) {
      return Refused("cannot use the CA: {}", TakeLibraryError());
    }
  }
  // As in Go, a CA that we were told to trust need not be a root.
  X509_VERIFY_PARAM_set_flags(SSL_CTX_get0_param(settings), X509_V_FLAG_PARTIAL_CHAIN);
  return {};
}

Status TrustPublicRoots(SSL_CTX* settings) {
  std::optional<std::string> bundle = EnvironmentVariable("SSL_CERT_FILE");
  for (const char* path : kRootBundles) {
    if (!bundle && access(path, R_OK) == 0) bundle = path;
  }
  if (!bundle)
    return Refused(
        "this machine has no public root certificates: install ca-certificates or set SSL_CERT_FILE");
  if (SSL_CTX_load_verify_file(settings, bundle->c_str()) != 1) {
    ERR_clear_error();
    return Refused("cannot read root certificates from {}", *bundle);
  }
  return {};
}

Result<Settings> MakeSettings(const SSL_METHOD* method, const TlsOptions& options) {
  Settings settings(SSL_CTX_new(method), SSL_CTX_free);
  if (!settings) return Refused("cannot start TLS: {}", TakeLibraryError());
  SSL_CTX_set_min_proto_version(settings.get(), TLS1_2_VERSION);
  SSL_CTX_set_options(settings.get(), SSL_OP_NO_RENEGOTIATION);
  SSL_CTX_set_mode(settings.get(), SSL_MODE_NO_AUTO_CHAIN);
  SSL_CTX_set_read_ahead(settings.get(), 1);
  SSL_CTX_set_session_cache_mode(settings.get(), SSL_SESS_CACHE_OFF);
  if (!options.certificate_pem.empty() || !options.key_pem.empty()) {
    TRY(UseIdentity(settings.get(), options).Within("cannot use our certificate and key"));
  }
  return settings;
}

bool ExpectServer(SSL* ssl, std::string name) {
  X509_VERIFY_PARAM* checks = SSL_get0_param(ssl);
  if (IpAddress::Parse(name).ok()) return X509_VERIFY_PARAM_set1_ip_asc(checks, name.c_str()) == 1;
  if (name.ends_with('.')) name.pop_back();
  // To OpenSSL an empty name means any server, and a leading dot any subdomain.
  if (name.empty() || name.starts_with('.')) return false;
  X509_VERIFY_PARAM_set_hostflags(checks,
                                  X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS | X509_CHECK_FLAG_NEVER_CHECK_SUBJECT);
  return X509_VERIFY_PARAM_set1_host(checks, name.data(), name.size()) == 1 &&
         SSL_set_tlsext_host_name(ssl, name.c_str()) == 1;
}

}  // namespace

Result<TlsClient> TlsClient::Create(const TlsOptions& options) {
  TlsClient client;
  client.server_name_ = options.server_name;
  TRY_ASSIGN(client.settings_, MakeSettings(TLS_client_method(), options));
  if (options.skip_verification) return client;
  SSL_CTX* settings = client.settings_.get();
  TRY(options.ca_pem.empty() ? TrustPublicRoots(settings) : Trust(settings, options.ca_pem));
  SSL_CTX_set_verify(settings, SSL_VERIFY_PEER, nullptr);
  return client;
}

Result<std::unique_ptr<TlsStream>> TlsClient::Handshake(Fd socket, const std::string& host,
                                                        const Context& context) const {
  const std::string& name = server_name_.empty() ? host : server_name_;
  TRY_ASSIGN(auto session, Session::Create(settings_.get(), std::move(socket)));
  if (!ExpectServer(session->ssl(), name)) return Refused("'{}' cannot be a server's name", Printable(name));
  TRY(session->Handshake(SSL_connect, context));
  return session;
}

Result<TlsServer> TlsServer::Create(const TlsOptions& options) {
  if (options.certificate_pem.empty()) return Refused("a TLS server needs a certificate");
  TlsServer server;
  TRY_ASSIGN(server.settings_, MakeSettings(TLS_server_method(), options));
  SSL_CTX* settings = server.settings_.get();
  // No resumption: every connection proves its certificate anew.
  SSL_CTX_set_num_tickets(settings, 0);
  SSL_CTX_set_options(settings, SSL_OP_NO_TICKET);
  if (options.skip_verification) {
    SSL_CTX_set_verify(settings, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, nullptr);
    SSL_CTX_set_cert_verify_callback(settings, [](X509_STORE_CTX*, void*) { return 1; }, nullptr);
  } else if (!options.ca_pem.empty()) {
    TRY(Trust(settings, options.ca_pem));
    SSL_CTX_set_verify(settings, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, nullptr);
  }
  return server;
}

Result<std::unique_ptr<TlsStream>> TlsServer::Handshake(Fd socket, const Context& context) const {
  TRY_ASSIGN(auto session, Session::Create(settings_.get(), std::move(socket)));
  TRY(session->Handshake(SSL_accept, context));
  return session;
}

}  // namespace slipway::net
