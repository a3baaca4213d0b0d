#include "node/pki/peers.h"

#include <algorithm>

#include "model/recovery_protocol.h"
#include "node/agent.h"
#include "node/pki/identity.h"

namespace slipway::node {
namespace {

class PeerSession final : public clients::Session {
 public:
  PeerSession(const System& system, model::Peer peer, Credentials identity, bool self)
      : system_(system), peer_(std::move(peer)), identity_(std::move(identity)), self_(self) {}

  Result<doc::Value> Call(std::string_view method, const doc::Value& arguments, std::string_view /*body*/,
                          const Context& context) override {
    if (self_ && method != model::Sign::kMethod && method != model::AskForNews::kMethod &&
        method != model::RebootTurn::kMethod)
      return Agent(system_).Handle(method, arguments, "", context);
    return system_.machine.CallPeer(peer_, identity_, method, arguments, context);
  }
  bool Broken() const override { return false; }

 private:
  System system_;
  model::Peer peer_;
  Credentials identity_;
  bool self_;
};

}  // namespace

Result<std::unique_ptr<clients::Fleet>> OpenPeers(const System& system, const model::Enrolment& enrolment,
                                                  size_t width) {
  TRY_ASSIGN(const Credentials identity, IdentityCredentials(system.files));
  const auto connect = [system, enrolment, identity](
                           const std::string& name,
                           const Context&) -> Result<std::unique_ptr<clients::Session>> {
    const model::Peer& peer = *std::ranges::find(enrolment.peers, name, &model::Peer::name);
    return std::make_unique<PeerSession>(system, peer, identity, name == enrolment.host);
  };
  auto fleet = std::make_unique<clients::Fleet>(connect, width);
  for (const model::Peer& peer : enrolment.peers) fleet->Introduce(peer.name, peer.name);
  return fleet;
}

}  // namespace slipway::node
