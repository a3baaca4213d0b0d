// Steps on a cloud's resources, and the values that only making them brings.
#include "apply/effects.h"

namespace slipway::apply {
namespace {

// Servers join a network one at a time, and a hundred may be waiting.
constexpr Duration kCloudTimeout = 30min;
// For the hosts' proxies to end their connections through it.
constexpr Duration kBalancerDrain = 15s;

void BindVolume(const model::Volume& wanted, const std::string& device, model::Desired& desired) {
  for (model::Component& component : desired.hosts.at(wanted.host).components) {
    if (!component.disk || component.disk->device != wanted.device) continue;
    component.disk->device = device;
    for (model::File& file : component.files) {
      for (model::Piece& piece : file.content.Edit()) {
        if (const size_t at = piece.text.find(wanted.device); at != std::string::npos)
          piece.text.replace(at, wanted.device.size(), device);
      }
    }
  }
}

void BindAddresses(const std::map<IpAddress, std::optional<IpAddress>>& real,
                   std::vector<model::Component>& components) {
  for (model::Component& component : components) {
    for (model::Leaf& leaf : component.leaves) {
      std::vector<IpAddress> bound;
      for (const IpAddress& address : leaf.addresses) {
        if (const auto now = real.contains(address) ? real.at(address) : address) bound.push_back(*now);
      }
      leaf.addresses = std::move(bound);
    }
  }
}

doc::Value WithAddresses(const std::map<IpAddress, std::optional<IpAddress>>& addresses, doc::Value values) {
  for (const auto& [key, member] : values.map()) values.Set(key, WithAddresses(addresses, member));
  const Result<IpAddress> address = IpAddress::Parse(values.text());
  const auto bound = address.ok() ? addresses.find(*address) : addresses.end();
  return bound != addresses.end() && bound->second && bound->second != *address ? bound->second->ToString()
                                                                                : values;
}

}  // namespace

void BindMade(const model::Cloud& made, Prepared& prepared) {
  model::Desired& desired = prepared.desired;
  for (const auto& [key, wanted] : desired.cloud->volumes) {
    if (wanted.resource.id == 0 && made.volumes.contains(key))
      BindVolume(wanted, made.volumes.at(key).device, desired);
  }
  std::map<IpAddress, std::optional<IpAddress>> addresses;
  for (const auto& [key, wanted] : desired.cloud->balancers) {
    if (!made.balancers.contains(key)) continue;
    const std::vector<IpAddress>& real = made.balancers.at(key).public_addresses;
    for (size_t i = 0; i < wanted.public_addresses.size(); ++i)
      addresses[wanted.public_addresses[i]] = i < real.size() ? std::optional(real[i]) : std::nullopt;
  }
  model::Record& record = prepared.plan.record;
  for (auto& [name, host] : desired.hosts) {
    BindAddresses(addresses, host.components);
    for (auto& entry : host.interim) BindAddresses(addresses, entry.second);
    if (record.hosts.contains(name)) record.hosts.at(name).leaves = host.Leaves();
  }
  for (model::Addon& addon : desired.addons) addon.values = WithAddresses(addresses, addon.values);
  if (record.stamp.cluster_id.empty()) record.stamp.cluster_id = made.id;
}

Status ProvideResource(Run& run, const model::Step& step, const Context& context) {
  // So that a plan which another apply has overtaken changes nothing.
  if (run.plan.basis && !run.observed.restoring) TRY(run.Lock(step, context));
  const bool serving = run.observed.kubernetes && !run.observed.restoring;
  return run.world.provider.cloud()->Provide(step, run.desired.cloud.value_or(model::Cloud()), serving,
                                             context.WithTimeout(kCloudTimeout));
}

Status RemoveResource(Run& run, const model::Step& step, const Context& context) {
  // Only destroy has no desired state.
  if (run.desired.cloud) {
    TRY(run.Lock(step, context));
    if (step.target->starts_with(fmt::format("{}/api-", model::kBalancerTarget)))
      TRY(run.Wait(step, kBalancerDrain, context));
  } else if (step.target->starts_with(model::kServerTarget)) {
    run.fleet.Close(step.target->substr(model::kServerTarget.size() + 1));
  }
  return run.world.provider.cloud()->Remove(*step.target, context.WithTimeout(kCloudTimeout));
}

Status StartServer(Run& run, const model::Step& step, const Context& context) {
  return run.world.provider.cloud()->StartServer(*step.host, *run.desired.cloud,
                                                 context.WithTimeout(kCloudTimeout));
}

Status Resize(Run& run, const model::Step& step, const Context& context) {
  return Disrupt(run, step, rollout::kPowerCycle, context, [&]() -> Status {
    // The session would hang, and not break, once its machine is off.
    run.fleet.Close(*step.host);
    TRY(run.world.provider.cloud()->Resize(*step.host, *run.desired.cloud,
                                           context.WithTimeout(kCloudTimeout)));
    return AwaitReturn(run, step, context);
  });
}

}  // namespace slipway::apply
