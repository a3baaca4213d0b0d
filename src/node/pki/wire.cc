#include "node/pki/wire.h"

#include "doc/json.h"
#include "net/server.h"
#include "net/socket.h"

namespace slipway::node {
namespace {

// Hosts run different releases during an upgrade, so this rises only when an older one could not answer at
// all.
constexpr int kVersion = 1;
constexpr size_t kMaxReply = size_t{16} << 20;
constexpr Duration kGreetingTimeout = 10s;

net::TlsOptions Proving(const model::Credentials& own) {
  return {.certificate_pem = own.certificate, .key_pem = own.key, .skip_verification = true};
}

Result<doc::Value> ReadAndHandle(net::TlsStream& stream, const PeerHandler& handle, const Context& reading,
                                 const Context& context) {
  TRY_ASSIGN(const std::string line, net::ReadUntil(stream, "\n", kMaxPeerRequest, reading));
  TRY_ASSIGN(const doc::Value request, doc::ParseJson(line));
  if (request["version"].integer() != kVersion) return Refused("this host speaks version {} alone", kVersion);
  const std::optional<crypto::Certificate> caller = stream.PeerCertificate();
  if (!caller) return Refused("the certificate is damaged");
  return handle(caller->public_key().ToPem(), request["method"].text(), request["arguments"], context);
}

}  // namespace

Result<std::unique_ptr<net::TlsStream>> ShakeHands(const HostPort& address, const model::Credentials& own,
                                                   const Context& context) {
  const Context bounded = context.WithTimeout(kGreetingTimeout);
  TRY_ASSIGN(const auto client, net::TlsClient::Create(Proving(own)));
  TRY_ASSIGN(Fd socket, net::Connect(address, bounded));
  return client.Handshake(std::move(socket), address.host, bounded);
}

Result<std::unique_ptr<net::TlsStream>> AcceptHands(Fd socket, const model::Credentials& own,
                                                    const Context& context) {
  TRY_ASSIGN(const auto server, net::TlsServer::Create(Proving(own)));
  auto stream = server.Handshake(std::move(socket), context);
  // A health check only connects.
  if (!stream.ok()) return Unavailable("{}", stream.error().message);
  return stream;
}

bool Proves(const crypto::Certificate& shown, const std::string& pinned_identity) {
  const auto pinned = crypto::PublicKey::FromPem(pinned_identity);
  return pinned.ok() && (shown.public_key() == *pinned || shown.IsSignedWith(*pinned));
}

Result<doc::Value> CallOverTls(const model::Peer& peer, const model::Credentials& own,
                               std::string_view method, const doc::Value& arguments, const Context& context) {
  TRY_ASSIGN(const auto stream, ShakeHands(peer.address, own, context));
  if (!Proves(stream->PeerCertificate().value_or(crypto::Certificate()), peer.identity))
    return Refused("what answers at {} does not have the key that is pinned for it", peer.address.ToString());
  const doc::Value request =
      doc::Object({{"version", kVersion}, {"method", method}, {"arguments", arguments}});
  TRY(stream->Write(doc::ToJson(request) + "\n", context));
  const Result<std::string> line = net::ReadUntil(*stream, "\n", kMaxReply, context);
  if (line.Is(ErrorKind::kUnavailable)) return OutcomeUnknown("{}", line.error().message);
  TRY(line);
  TRY_ASSIGN(const doc::Value reply, doc::ParseJson(*line));
  if (reply["error"].is_null()) return reply["result"];
  // The other side's being stopped is not this side's.
  const ErrorKind kind = ErrorKindNamed(reply["error"]["kind"].text());
  return Error{kind == ErrorKind::kCancelled ? ErrorKind::kUnavailable : kind,
               reply["error"]["message"].text()};
}

Status AnswerOverTls(Fd socket, const model::Credentials& own, const PeerHandler& handle,
                     const Context& context) {
  const Context reading = context.WithTimeout(kGreetingTimeout);
  TRY_ASSIGN(const auto stream, AcceptHands(std::move(socket), own, reading));
  const Result<doc::Value> result = ReadAndHandle(*stream, handle, reading, context);
  doc::Value reply;
  if (result.ok()) {
    reply.Set("result", *result);
  } else {
    reply.Set("error",
              doc::Object({{"kind", Name(result.error().kind)}, {"message", result.error().message}}));
  }
  TRY(stream->Write(doc::ToJson(reply) + "\n", context));
  TRY(result);
  return {};
}

}  // namespace slipway::node
