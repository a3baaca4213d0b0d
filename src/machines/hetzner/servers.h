// Making servers, changing them, and reaching them by SSH.
#pragma once

#include "clients/ssh.h"
#include "machines/hetzner/project.h"

namespace slipway::machines::hetzner {

// As clients::RunAsRoot.
using Shell =
    std::function<Result<std::string>(const clients::SshTarget&, std::string_view script, const Context&)>;

struct SshOptions {
  std::vector<std::string> command;  // As the file gives it.
  bool names_user = false;
  bool private_only = false;
  std::string folder;  // For the lists of known hosts that ssh needs as files. It may be emptied at any time.
};

// Thread-safe.
class Servers {
 public:
  Servers(Project& project, SshOptions ssh, Shell shell)
      : project_(project), ssh_(std::move(ssh)), shell_(std::move(shell)) {}

  // It trusts only the key in that server's labels, whatever is known of its address.
  clients::SshTarget SshTo(const model::Server& server) const;
  // As those of machines::Cloud.
  Status Start(const std::string& host, const model::Cloud& wanted, const model::Offer& offer,
               const Context& context);
  Status Resize(const std::string& host, const model::Cloud& wanted, const Context& context);
  // All that can change while it runs.
  Status Edit(const std::string& host, const model::Cloud& wanted, const Context& context);

 private:
  Result<doc::Value> Create(const std::string& host, const model::Cloud& wanted, const model::Offer& offer,
                            const Context& context);
  Status PowerOff(const Handle& handle, const Context& context);
  // `state` gets the new labels.
  Status Relabel(const Handle& handle, doc::Value& state, const std::function<void(doc::Value&)>& edit,
                 const Context& context);
  Status TrustLastingKey(model::Server& server, doc::Value state, const Context& context);
  Result<std::string> RunOnceUp(const model::Server& server, std::string_view script,
                                const Context& context) const;

  Project& project_;
  SshOptions ssh_;
  Shell shell_;
};

}  // namespace slipway::machines::hetzner
