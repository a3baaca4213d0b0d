#include "machines/provider.h"

#include "clients/own_agent.h"
#include "machines/boot.h"
#include "machines/hetzner/provider.h"
#include "machines/local.h"

namespace slipway::machines {
namespace {

// Hosts that already exist. Whatever the file leaves out, the user's own ssh configuration decides.
class SshProvider final : public Provider {
 public:
  explicit SshProvider(const spec::Spec& spec) : command_(SshCommandFor(spec)) {}
  clients::SshTarget SshTo(const std::string& address) const override { return {command_, address}; }

 private:
  std::vector<std::string> command_;
};

}  // namespace

clients::Fleet::Connector ConnectorFor(const Provider& provider, clients::ArtifactSource& artifacts) {
  return
      [&](const std::string& address, const Context& context) -> Result<std::unique_ptr<clients::Session>> {
        std::optional<Error> first;
        for (const clients::SshTarget& way : provider.WaysTo(address)) {
          auto session = ConnectOverSsh(way, clients::AgentsFrom(artifacts), context);
          if (session.ok()) return session;
          if (!first) first = session.error();
        }
        return first.value_or(Refused("there is no way to it"));
      };
}

std::vector<std::string> SshCommandFor(const spec::Spec& spec) {
  std::vector<std::string> command{"ssh"};
  const auto add = [&](const char* flag, const std::string& value) {
    command.insert(command.end(), {flag, value});
  };
  if (const auto file = spec.Get(spec::kMachinesSshConfigFile)) add("-F", spec.ResolvePath(*file));
  if (const auto user = spec.Get(spec::kMachinesSshUser)) add("-l", *user);
  if (const auto port = spec.Get(spec::kMachinesSshPort)) add("-p", std::to_string(*port));
  if (const auto jump = spec.Get(spec::kMachinesSshJumpHost)) add("-J", *jump);
  if (const auto file = spec.Get(spec::kMachinesSshIdentityFile)) {
    add("-o", "IdentityFile=" + clients::PathForSshOption(spec.ResolvePath(*file)));
  }
  if (const auto file = spec.Get(spec::kMachinesSshKnownHostsFile)) {
    add("-o", "UserKnownHostsFile=" + clients::PathForSshOption(spec.ResolvePath(*file)));
  }
  return command;
}

std::unique_ptr<Provider> OpenProvider(const spec::Spec& spec, clients::ArtifactSource& artifacts) {
  const std::string provider = spec.Get(spec::kMachinesProvider);
  if (provider == "local") return OpenLocalProvider(spec, artifacts);
  if (provider == "boot") return OpenBootProvider(spec);
  if (provider == "hetzner")
    return hetzner::Open(spec, clients::HetznerFromEnvironment(), clients::RunAsRoot,
                         clients::DefaultCacheFolder());
  return std::make_unique<SshProvider>(spec);
}

}  // namespace slipway::machines
