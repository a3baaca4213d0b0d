// Where machines come from, and how SSH reaches them.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "clients/artifact_source.h"
#include "clients/fleet.h"
#include "clients/ssh.h"
#include "machines/cloud.h"
#include "model/desired.h"
#include "spec/spec.h"

namespace slipway::machines {

// Thread-safe. The defaults are those of a provider whose machines are made by someone else.
class Provider {
 public:
  virtual ~Provider() = default;

  // nullptr unless it is one. Its servers are then started through that.
  virtual Cloud* cloud() { return nullptr; }

  virtual clients::SshTarget SshTo(const std::string& address) const = 0;
  // The ways to the host's agent, to be tried in this order.
  virtual std::vector<clients::SshTarget> WaysTo(const std::string& address) const {
    return {SshTo(address)};
  }
  // Before any is used: the host there, or with no address any host, may have a new identity.
  virtual void ExpectNewSystem(const std::string& /*address*/) {}
  // See clients::FindLoginKey.
  virtual Result<std::string> LoginKey(const std::string& address, const Context& context) const {
    return clients::FindLoginKey(SshTo(address), context);
  }

  // The machines that carry this cluster's mark, or nullopt if the provider makes none.
  virtual Result<std::optional<std::map<std::string, model::Machine>>> List(const Context& /*context*/) {
    return std::nullopt;
  }
  // Makes the machine if it is absent, powers it on if it is off, and returns when SSH answers.
  virtual Status Start(const model::Host& host, const Context& /*context*/) {
    return Refused("this provider cannot start {}", host.name);
  }
  // Powers the machine off and deletes it, with its disk. Absent is success.
  virtual Status Delete(const std::string& name, const Context& /*context*/) {
    return Refused("this provider cannot delete {}", name);
  }
  virtual Status DeleteAll(const Context& /*context*/) {
    return Refused("this provider cannot delete machines");
  }

  // The provider's own way in to the API from this computer, if it is there.
  virtual Result<std::optional<HostPort>> PublishedApi(const Context& /*context*/) { return std::nullopt; }
  virtual Status PublishApi(const std::vector<HostPort>& /*servers*/, const Context& /*context*/) {
    return Refused("this provider has no way in to the API");
  }
};

// Keeps references to both.
clients::Fleet::Connector ConnectorFor(const Provider& provider, clients::ArtifactSource& artifacts);
// ssh, with the options of machines.ssh.
std::vector<std::string> SshCommandFor(const spec::Spec& spec);
// The one that the file names. It keeps a reference to `artifacts`.
std::unique_ptr<Provider> OpenProvider(const spec::Spec& spec, clients::ArtifactSource& artifacts);

}  // namespace slipway::machines
