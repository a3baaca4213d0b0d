// A host's door: what takes the place of SSH with provider boot. Both sides prove their identity keys by TLS,
// as in pki/wire.h, and then take turns with lines of JSON. Either may answer {"error": {"kind", "message"}}
// instead.
//
//   a signer enters     {"version", "want": "enter", "proof"}, the host's Introduction, {}, and then a
//   login's bytes a machine announces {"version", "want": "announce"}, the signer's proof, the machine's
//   Introduction, {}
//
// A token is shown only to one that has proved to be a signer.
#pragma once

#include "net/tls.h"
#include "node/boot/trust.h"
#include "node/system.h"

namespace slipway::node {

// Gives the connection if a signer has entered, and nullptr after an announcement.
Result<std::unique_ptr<net::TlsStream>> AnswerDoor(Files& files, const model::BootConfig& config,
                                                   const Introduction& self, Fd socket,
                                                   const Context& context);
// On a signer.
Result<std::unique_ptr<net::TlsStream>> EnterDoor(Files& files, const HostPort& door,
                                                  const Expectation& expected, const Context& context);
Status Announce(Files& files, const model::BootConfig& config, const Introduction& self,
                const HostPort& signer, const Context& context);

}  // namespace slipway::node
