// How hosts talk to each other: TLS, in which both sides prove their identity keys, and then one line of JSON
// each way. No CA and no date is involved, so it works when every certificate has expired.
//
//   request  {"version", "method", "arguments"}
//   reply    {"result"} or {"error": {"kind", "message"}}
#pragma once

#include <functional>

#include "doc/value.h"
#include "model/protocol.h"
#include "net/tls.h"

namespace slipway::node {

inline constexpr size_t kMaxPeerRequest = size_t{64} << 10;

// Accepts any server: the caller looks at what it has proved.
Result<std::unique_ptr<net::TlsStream>> ShakeHands(const HostPort& address, const model::Credentials& own,
                                                   const Context& context);
Result<std::unique_ptr<net::TlsStream>> AcceptHands(Fd socket, const model::Credentials& own,
                                                    const Context& context);
// Whether that is the pinned key, or one that the pinned key has named as its successor.
bool Proves(const crypto::Certificate& shown, const std::string& pinned_identity);

Result<doc::Value> CallOverTls(const model::Peer& peer, const model::Credentials& own,
                               std::string_view method, const doc::Value& arguments, const Context& context);

// `caller` is the public key that the other side has proved.
using PeerHandler = std::function<Result<doc::Value>(const std::string& caller, std::string_view method,
                                                     const doc::Value& arguments, const Context&)>;
// Answers one connection. Gives the error that the caller was sent, or that kept it from being sent anything.
Status AnswerOverTls(Fd socket, const model::Credentials& own, const PeerHandler& handle,
                     const Context& context);

}  // namespace slipway::node
