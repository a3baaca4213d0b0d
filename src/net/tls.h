// TLS 1.2 and later, for clients and servers, with keys held only in memory.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "crypto/certificate.h"
#include "net/stream.h"

struct ssl_ctx_st;

namespace slipway::net {

struct TlsOptions {
  // The CAs that may vouch for the peer. If empty, a client trusts the public roots (SSL_CERT_FILE, else the
  // distribution's bundle) and a server asks for no certificate.
  std::string ca_pem;
  // Our own certificate, followed by any intermediates, and its key. Optional for a client.
  std::string certificate_pem;
  std::string key_pem;
  // The name or address that the server must prove, in place of the one that was dialled.
  std::string server_name;
  // Accepts any server: for requests that neither carry nor fetch anything of value, or where the caller
  // checks PeerCertificate itself.
  // A server then asks for a client's certificate and accepts any: what counts is the key that it proves.
  bool skip_verification = false;
};

class TlsStream : public Stream {
 public:
  // What the peer proved itself with.
  virtual std::optional<crypto::Certificate> PeerCertificate() const = 0;
  // Passes on what the non-blocking `from` gives, and writes what arrives to `to`, with neither way holding
  // up the other. Returns when either has ended.
  virtual Status Join(Fd& from, Fd& to, const Context& context) = 0;
};

// Both sides are cheap to copy and thread-safe. A handshake fails with kRefused if either side distrusts the
// other, and with kUnavailable if the connection broke or a certificate is not valid yet.
class TlsClient {
 public:
  static Result<TlsClient> Create(const TlsOptions& options);
  // `host` is the name or address that `socket` is connected to.
  Result<std::unique_ptr<TlsStream>> Handshake(Fd socket, const std::string& host,
                                               const Context& context) const;

 private:
  TlsClient() = default;
  std::shared_ptr<ssl_ctx_st> settings_;
  std::string server_name_;
};

class TlsServer {
 public:
  static Result<TlsServer> Create(const TlsOptions& options);
  Result<std::unique_ptr<TlsStream>> Handshake(Fd socket, const Context& context) const;

 private:
  TlsServer() = default;
  std::shared_ptr<ssl_ctx_st> settings_;
};

}  // namespace slipway::net
