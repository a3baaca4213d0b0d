#include "machines/hetzner/provider.h"

#include "machines/hetzner/resources.h"
#include "machines/hetzner/survey.h"
#include "spec/hetzner.h"

namespace slipway::machines::hetzner {
namespace {

// "volume/KEY" gives both.
std::pair<std::string, std::string> PartsOf(const std::string& target) {
  const size_t slash = target.find('/');
  return {target.substr(0, slash), slash == std::string::npos ? "" : target.substr(slash + 1)};
}

class HetznerProvider final : public Provider, public Cloud {
 public:
  HetznerProvider(const spec::Spec& spec, clients::HetznerTransport transport, Shell shell,
                  const std::string& cache)
      : spec_(spec),
        project_(std::move(transport)),
        servers_(project_,
                 {SshCommandFor(spec), spec.Get(spec::kMachinesSshUser).has_value(),
                  spec.Get(spec::kHetznerFirewallSsh).empty(), cache + "/host-keys"},
                 std::move(shell)) {}

  Cloud* cloud() override { return this; }

  clients::SshTarget SshTo(const std::string& address) const override {
    for (const auto& [name, server] : project_.known().servers) {
      // Two applies side by side may each label a server with the address, but only one is given it.
      if (server.attached && server.address.ToString() == address) return servers_.SshTo(server);
    }
    // With no key to expect, ssh refuses whatever is there.
    return servers_.SshTo({.address = IpAddress::Parse(address).ValueOr({}), .login = "root"});
  }

  Result<std::optional<std::map<std::string, model::Machine>>> List(const Context& context) override {
    if (!found_) TRY(Find(context));
    return model::MachinesOf(project_.known());
  }

  Status Delete(const std::string& name, const Context& context) override {
    return Remove(fmt::format("{}/{}", model::kServerTarget, name), context);
  }

  Result<std::optional<HostPort>> PublishedApi(const Context& context) override {
    if (spec_.Get(spec::kApiServerEndpoint)) return std::nullopt;
    TRY(List(context));
    const std::optional<IpAddress> address = WayToApi(project_.known());
    return address ? std::optional(HostPort{address->ToString(), spec_.Get(spec::kApiServerPort)})
                   : std::nullopt;
  }

  Result<model::Cloud> Find(const Context& context) override {
    TRY_ASSIGN(model::Cloud found, FindOwn(project_.api(), spec_, context));
    project_.Update([&](model::Cloud& known) { known = found; });
    found_ = true;
    return found;
  }

  Result<model::CloudView> Survey(const Context& context) override {
    TRY_ASSIGN(model::Cloud found, Find(context));
    TRY_ASSIGN(offer_, FindOffer(project_.api(), spec_, context));
    return model::CloudView{std::move(found), offer_};
  }

  Status FindTaken(model::CloudView& view, const Context& context) override {
    return hetzner::FindTaken(project_.api(), view, context);
  }
  Status FindLeftovers(model::CloudView& view, const std::vector<std::string>& volumes,
                       const Context& context) override {
    return hetzner::FindLeftovers(project_.api(), view, volumes, context);
  }

  Status Provide(const model::Step& step, const model::Cloud& wanted, bool serving,
                 const Context& context) override {
    const auto [kind, key] = PartsOf(*step.target);
    if (kind == model::kFirewallTarget) return ProvideFirewall(project_, wanted, context);
    if (kind == model::kNetworkTarget)
      return ProvideNetwork(project_, step.host ? model::Cloud() : wanted, step.items, context);
    if (kind == model::kGroupTarget) return ProvideGroup(project_, wanted, key, context);
    if (kind == model::kBalancerTarget) return ProvideBalancer(project_, wanted, key, serving, context);
    if (kind == model::kVolumeTarget) return ProvideVolume(project_, wanted, key, context);
    return servers_.Edit(*step.host, wanted, context);
  }

  Status Remove(const std::string& target, const Context& context) override {
    const auto [kind, key] = PartsOf(target);
    const model::Cloud known = project_.known();
    if (kind == model::kFirewallTarget)
      return project_.Delete({"firewalls", known.firewall->resource.id}, context);
    if (kind == model::kNetworkTarget)
      return project_.Delete({"networks", known.network->resource.id}, context);
    if (kind == model::kGroupTarget)
      return project_.Delete({"placement_groups", known.groups.at(key).id}, context);
    if (kind == model::kBalancerTarget)
      return project_.Delete({"load_balancers", known.balancers.at(key).resource.id}, context);
    if (kind == model::kVolumeTarget) {
      TRY(DetachVolume(project_, known.volumes.at(key).resource.id, context));
      return project_.Delete({"volumes", known.volumes.at(key).resource.id}, context);
    }
    TRY(project_.Delete({"servers", known.servers.at(key).resource.id}, context));
    project_.Update([&, name = key](model::Cloud& cloud) { cloud.servers.erase(name); });
    return {};
  }

  Status StartServer(const std::string& host, const model::Cloud& wanted, const Context& context) override {
    return servers_.Start(host, wanted, offer_, context);
  }
  Status Resize(const std::string& host, const model::Cloud& wanted, const Context& context) override {
    return servers_.Resize(host, wanted, context);
  }
  model::Cloud Known() const override { return project_.known(); }

 private:
  std::optional<IpAddress> WayToApi(const model::Cloud& known) const {
    std::optional<IpAddress> inside;
    for (const doc::Value& record : spec_.Get(spec::kHetznerApiBalancers)) {
      const auto found = known.balancers.find(spec::BalancerNamedBy(record, true).Key());
      if (found == known.balancers.end()) continue;
      if (found->second.is_public && !found->second.public_addresses.empty())
        return found->second.public_addresses.front();
      if (!inside) inside = found->second.address;
    }
    if (inside || spec_.Get(spec::kHetznerFirewallApi).empty()) return inside;
    for (const auto& [name, server] : known.servers) {
      if (server.control_plane && server.on && server.public_address) return server.public_address;
    }
    return std::nullopt;
  }

  spec::Spec spec_;
  Project project_;
  Servers servers_;
  model::Offer offer_;
  std::atomic<bool> found_ = false;
};

}  // namespace

std::unique_ptr<Provider> Open(const spec::Spec& spec, clients::HetznerTransport transport, Shell shell,
                               const std::string& cache) {
  return std::make_unique<HetznerProvider>(spec, std::move(transport), std::move(shell), cache);
}

}  // namespace slipway::machines::hetzner
