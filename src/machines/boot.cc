#include "machines/boot.h"

#include <algorithm>

#include "base/process.h"
#include "model/paths.h"

namespace slipway::machines {
namespace {

class BootProvider final : public Provider {
 public:
  BootProvider(const spec::Spec& spec, bool on_signer)
      : command_(SshCommandFor(spec)), on_signer_(on_signer) {
    const bool apart = std::ranges::any_of(spec.pools(), [](const spec::Pool& pool) {
      return pool.has(spec::Role::kCa) && !pool.hosts.empty();
    });
    const IpFamily family = spec.Get(spec::kNetworkServices).at(0).family();
    for (const spec::Pool& pool : spec.pools()) {
      if (pool.max_count) continue;
      for (const spec::Host& host : pool.hosts) {
        named_[host.ssh_address] = {host.name, *std::ranges::find(host.addresses, family, &IpAddress::family),
                                    pool.has(spec::Role::kCa) || pool.has(spec::Role::kControlPlane)};
        if (pool.has(apart ? spec::Role::kCa : spec::Role::kControlPlane))
          signers_.push_back(host.ssh_address);
      }
    }
  }

  clients::SshTarget SshTo(const std::string& address) const override { return {command_, address}; }

  std::vector<clients::SshTarget> WaysTo(const std::string& address) const override {
    if (UsesSsh(address)) return {SshTo(address)};
    const auto named = named_.find(address);
    // Names and addresses need no quoting.
    std::string dial =
        "node dial " +
        (named == named_.end() ? address : named->second.address.ToString() + " " + named->second.name);
    if (rebuilt_ == address || (rebuilt_ == "" && named != named_.end())) dial += " --anew";
    if (on_signer_)
      return {
          {.command = {"sh", "-c", "\"$0\" " + dial + " || exit 255", OwnExecutable().ValueOr("slipway")}}};
    std::vector<clients::SshTarget> ways;
    ways.reserve(signers_.size() + 1);
    for (const std::string& signer : signers_)
      ways.push_back({command_, signer,
                      fmt::format("sh -c '[ -O /proc ] || set -- sudo -n; \"$@\" {}/slipway {} || exit 255'",
                                  model::kBinFolder, dial)});
    // No door opens to a signer that has a new disk itself.
    if (rebuilt_ == "") ways.push_back(SshTo(address));
    return ways;
  }

  Result<std::string> LoginKey(const std::string& address, const Context& context) const override {
    return UsesSsh(address) ? Provider::LoginKey(address, context) : std::string();
  }

  void ExpectNewSystem(const std::string& address) override { rebuilt_ = address; }

 private:
  struct Named {
    std::string name;
    IpAddress address;
    bool holds_record = false;
  };

  bool UsesSsh(const std::string& address) const {
    return !on_signer_ && named_.contains(address) && named_.at(address).holds_record;
  }

  std::vector<std::string> command_;
  bool on_signer_;
  std::map<std::string, Named> named_;  // By the address that the fleet knows.
  std::vector<std::string> signers_;
  std::optional<std::string> rebuilt_;
};

}  // namespace

std::unique_ptr<Provider> OpenBootProvider(const spec::Spec& spec) {
  return std::make_unique<BootProvider>(spec, false);
}
std::unique_ptr<Provider> OpenSignersProvider(const spec::Spec& spec) {
  return std::make_unique<BootProvider>(spec, true);
}

}  // namespace slipway::machines
