#include "machines/provider.h"

#include "machines/local.h"

namespace slipway::machines {
namespace {

// ssh splits an option's value at spaces, and expands % in it.
std::string PathForOption(const std::string& path) {
  std::string quoted = "\"";
  for (const char c : path) {
    if (c == '"' || c == '\\') quoted += '\\';
    quoted += c == '%' ? "%%" : std::string(1, c);
  }
  return quoted + "\"";
}

// Hosts that already exist. Whatever the file leaves out, the user's own ssh configuration decides.
class SshProvider final : public Provider {
 public:
  explicit SshProvider(const spec::Spec& spec) {
    const auto add = [&](const char* flag, const std::string& value) {
      command_.insert(command_.end(), {flag, value});
    };
    if (const auto file = spec.Get(spec::kMachinesSshConfigFile)) add("-F", spec.ResolvePath(*file));
    if (const auto user = spec.Get(spec::kMachinesSshUser)) add("-l", *user);
    if (const auto port = spec.Get(spec::kMachinesSshPort)) add("-p", std::to_string(*port));
    if (const auto jump = spec.Get(spec::kMachinesSshJumpHost)) add("-J", *jump);
    if (const auto file = spec.Get(spec::kMachinesSshIdentityFile)) {
      add("-o", "IdentityFile=" + PathForOption(spec.ResolvePath(*file)));
    }
    if (const auto file = spec.Get(spec::kMachinesSshKnownHostsFile)) {
      add("-o", "UserKnownHostsFile=" + PathForOption(spec.ResolvePath(*file)));
    }
  }

  clients::SshTarget SshTo(const std::string& address) const override { return {command_, address}; }

 private:
  std::vector<std::string> command_{"ssh"};
};

}  // namespace

std::unique_ptr<Provider> OpenProvider(const spec::Spec& spec, clients::ArtifactSource& artifacts) {
  if (spec.Get(spec::kMachinesProvider) == "local") return OpenLocalProvider(spec, artifacts);
  return std::make_unique<SshProvider>(spec);
}

}  // namespace slipway::machines
