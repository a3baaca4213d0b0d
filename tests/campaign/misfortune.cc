#include "campaign/misfortune.h"

#include "base/text.h"

namespace slipway::campaign {

std::string Misfortune::StrikeHost(const std::string& near) {
  if (world_.hosts.empty()) return "nothing happens";
  sim::Host& host =
      world_[world_.hosts.contains(near) && dice_.OneIn(2) ? near : dice_.Of(world_.hosts).first];
  failed_.insert(host.name);
  switch (dice_.Below(5)) {
    case 0:
      host.reachable = false;
      return host.name + " cannot be reached";
    case 1:
      world_.history.must_serve = false;
      host.disk_full = true;
      return host.name + "'s disk is full";
    case 2:
      world_.history.must_serve = false;
      host.power_cut_at = host.operations + static_cast<int>(dice_.Below(8));
      return host.name + " is about to lose power for a moment";
    default:
      world_.history.must_serve = false;
      world_.history.surprised = true;
      world_.PowerOff(host);
      return host.name + " dies";
  }
}

std::string Misfortune::KillAgent(const std::string& name) {
  if (!world_.hosts.contains(name)) return "nothing happens";
  // It may have been about to take back a bad flag.
  world_.history.must_serve = false;
  world_[name].agent_dies_at = world_[name].operations + static_cast<int>(dice_.Below(6));
  return "the agent on " + name + " is about to be killed";
}

std::string Misfortune::LoseHost(bool whole) {
  const std::string pool = dice_.Of(site_.wish.pools).first;
  const bool spare = whole && site_.wish.HostsOf(pool).size() >= 3;
  const std::string name = dice_.Of(site_.wish.HostsOf(spare ? pool : "worker"));
  if (!world_.hosts.contains(name) || world_[name].foreign) return "nothing happens";
  sim::Host& host = world_[name];
  world_.history.must_serve = false;
  world_.history.surprised = true;
  if (site_.cloud) {
    const doc::Value project = site_.cloud->api().State();
    for (const doc::Value& server : project["servers"].list()) {
      if (server["name"].text() == "prod-k3v9x2m7q4w8-" + name)
        site_.cloud->api().Console("DELETE", fmt::format("/servers/{}", server["id"].integer()));
    }
    return name + " is deleted in the console";
  }
  world_.Wipe(host);
  if (site_.wish.provider != "ssh" || dice_.OneIn(2)) return name + " is wiped";
  host.disk = site_.neighbours["worker-1"].disk;
  host.foreign = true;
  failed_.insert(name);
  return "another cluster's machine has the address of " + name;
}

bool Misfortune::IsOver() const {
  return failed_.empty() && std::ranges::none_of(world_.hosts, [](const auto& entry) {
           return entry.second.agent_dies_at.has_value();
         });
}

void Misfortune::Mend() {
  for (auto& entry : world_.hosts) entry.second.agent_dies_at.reset();
  std::erase_if(failed_, [&](const std::string& name) {
    if (!world_.hosts.contains(name)) return true;
    sim::Host& host = world_[name];
    host.reachable = true;
    host.disk_full = false;
    host.power_cut_at.reset();
    world_.PowerOn(host);
    return !host.foreign;
  });
}

}  // namespace slipway::campaign
