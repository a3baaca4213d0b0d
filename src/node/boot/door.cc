#include "node/boot/door.h"

#include "doc/codec.h"
#include "net/server.h"
#include "net/socket.h"
#include "node/boot/store.h"
#include "node/pki/wire.h"

namespace slipway::node {
namespace {

using doc::Object;

// A pool's first agent may be years older than its signers, so this can never rise without both being
// understood.
constexpr int kVersion = 1;
constexpr Duration kGreetingTimeout = 20s;

Status Say(net::TlsStream& stream, const doc::Value& line, const Context& context) {
  return stream.Write(doc::ToJson(line) + "\n", context);
}

// Tells the other side of a failure, and passes it on.
template <class T>
Result<T> Tell(net::TlsStream& stream, Result<T> verdict, const Context& context) {
  if (!verdict.ok()) {
    const doc::Value error =
        Object({{"kind", Name(verdict.error().kind)}, {"message", verdict.error().message}});
    std::ignore = Say(stream, Object({{"error", error}}), context);
  }
  return verdict;
}

Result<doc::Value> Hear(net::TlsStream& stream, const Context& context) {
  TRY_ASSIGN(const std::string line, net::ReadUntil(stream, "\n", kMaxPeerRequest, context));
  TRY_ASSIGN(doc::Value heard, doc::ParseJson(line));
  const doc::Value& error = heard["error"];
  if (error.is_null()) return heard;
  return Error{
      error["kind"].text() == Name(ErrorKind::kUnavailable) ? ErrorKind::kUnavailable : ErrorKind::kRefused,
      error["message"].text()};
}

template <class T>
Result<T> HearA(net::TlsStream& stream, const Context& context) {
  TRY_ASSIGN(const doc::Value heard, Hear(stream, context));
  return doc::Decode<T>(heard);
}

Result<Caller> OtherSide(net::TlsStream& stream) {
  TRY_ASSIGN(const IpAddress address, net::RemoteAddress(stream.socket().get()));
  const std::optional<crypto::Certificate> certificate = stream.PeerCertificate();
  if (!certificate) return Refused("it has proved no key");
  return Caller{*certificate, address};
}

Result<model::SignerProof> ProveSigner(Files& files, const Credentials& own, const Context& context) {
  TRY_ASSIGN(const model::SignersKey key, LoadSignersKey(files, context));
  TRY_ASSIGN(const auto certificate, crypto::Certificate::FromPem(own.certificate));
  return key.Prove(certificate.public_key());
}

Status Admit(Files& files, const Caller& machine, const Introduction& said, const Context& context) {
  // Two machines must not both take a name, or a pool's last place.
  TRY_ASSIGN(const auto guard, files.Lock("candidates", context));
  TRY_ASSIGN(const Registry registry, LoadRegistry(files, context));
  TRY_ASSIGN(const model::Candidate candidate, CheckAnnounced(registry, machine, said));
  return SaveCandidate(files, candidate, context);
}

Status HearAnnouncement(Files& files, const Credentials& own, const Caller& machine, net::TlsStream& stream,
                        const Context& context) {
  TRY_ASSIGN(const model::SignerProof proof, Tell(stream, ProveSigner(files, own, context), context));
  TRY(Say(stream, doc::Encode(proof), context));
  TRY_ASSIGN(const Introduction said, HearA<Introduction>(stream, context));
  TRY(Tell(stream, Admit(files, machine, said, context), context));
  return Say(stream, Object(), context);
}

}  // namespace

Result<std::unique_ptr<net::TlsStream>> AnswerDoor(Files& files, const model::BootConfig& config,
                                                   const Introduction& self, Fd socket,
                                                   const Context& context) {
  const Context greeting = context.WithTimeout(kGreetingTimeout);
  TRY_ASSIGN(const Credentials own, BootIdentity(files, greeting));
  TRY_ASSIGN(auto stream, AcceptHands(std::move(socket), own, greeting));
  TRY_ASSIGN(const Caller caller, OtherSide(*stream));
  TRY_ASSIGN(const doc::Value request, Hear(*stream, greeting));
  if (request["version"].integer() != kVersion)
    TRY(Tell(*stream, Status(Refused("this host speaks version {} alone", kVersion)), greeting));
  if (request["want"].text() == "announce") {
    TRY(HearAnnouncement(files, own, caller, *stream, greeting));
    return nullptr;
  }
  TRY_ASSIGN(const auto peers, KnownPeers(files));
  TRY(Tell(
      *stream,
      CheckMayEnter(config, peers, caller, doc::Decode<model::SignerProof>(request["proof"]).ValueOr({})),
      greeting));
  TRY(Say(*stream, doc::Encode(self), greeting));
  TRY(Hear(*stream, greeting));
  return stream;
}

Result<std::unique_ptr<net::TlsStream>> EnterDoor(Files& files, const HostPort& door,
                                                  const Expectation& expected, const Context& context) {
  const Context greeting = context.WithTimeout(kGreetingTimeout);
  TRY_ASSIGN(const Credentials own, BootIdentity(files, greeting));
  TRY_ASSIGN(const model::SignerProof proof, ProveSigner(files, own, greeting));
  TRY_ASSIGN(const Registry registry, LoadRegistry(files, greeting));
  TRY_ASSIGN(auto stream, ShakeHands(door, own, greeting));
  TRY_ASSIGN(const Caller machine, OtherSide(*stream));
  TRY(Say(*stream, Object({{"version", kVersion}, {"want", "enter"}, {"proof", doc::Encode(proof)}}),
          greeting));
  TRY_ASSIGN(const Introduction said, HearA<Introduction>(*stream, greeting));
  TRY(Tell(*stream, CheckDialled(registry, expected, machine, said), greeting));
  TRY(Say(*stream, Object(), greeting));
  return stream;
}

Status Announce(Files& files, const model::BootConfig& config, const Introduction& self,
                const HostPort& signer, const Context& context) {
  const Context greeting = context.WithTimeout(kGreetingTimeout);
  TRY_ASSIGN(const Credentials own, BootIdentity(files, greeting));
  TRY_ASSIGN(const auto stream, ShakeHands(signer, own, greeting));
  TRY_ASSIGN(const Caller other, OtherSide(*stream));
  TRY(Say(*stream, Object({{"version", kVersion}, {"want", "announce"}}), greeting));
  TRY_ASSIGN(const auto proof, HearA<model::SignerProof>(*stream, greeting));
  TRY(CheckMayEnter(config, std::nullopt, other, proof));
  TRY(Say(*stream, doc::Encode(self), greeting));
  TRY(Hear(*stream, greeting));
  return {};
}

}  // namespace slipway::node
