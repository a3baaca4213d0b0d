#include "render/placement.h"

#include <set>

#include "base/text.h"
#include "spec/rules.h"

namespace slipway::render {
namespace {

class Placer {
 public:
  Placer(const spec::Spec& spec, const model::Cloud& found) : spec_(spec), found_(found) {
    for (const spec::Pool& pool : spec.pools()) {
      for (const spec::Host& host : pool.hosts) slots_.insert(host.slot);
    }
  }

  void PlacePool(const spec::Pool& pool) {
    const std::vector<std::string> of_pool = spec_.Get(spec::kPoolLocations, pool.name);
    const auto allowed = [&](const spec::Host& host) {
      return host.location.empty() ? of_pool : std::vector{host.location};
    };
    std::map<std::string, int> counts;
    std::vector<const spec::Host*> unplaced;
    for (const spec::Host& host : pool.hosts) {
      if (const auto kept = Keep(host.slot, allowed(host))) {
        ++counts[(placements[host.slot] = *kept).location];
      } else {
        unplaced.push_back(&host);
      }
    }
    std::ranges::sort(unplaced, {}, [](const spec::Host* host) {
      return std::tuple(host->location.empty(), host->slot.size(), std::string_view(host->slot));
    });
    for (const spec::Host* host : unplaced) {
      const std::string location = std::ranges::min(allowed(*host), {}, [&](const std::string& one) {
        return std::pair(!HasVolumeIn(host->slot, one), counts[one]);
      });
      ++counts[location];
      placements[host->slot] = {FreeName(host->slot, location), location};
    }
  }

  std::map<std::string, Placement> placements;

 private:
  // Of two that could stay, the older is the one that is sure to have joined.
  std::optional<Placement> Keep(const std::string& slot, const std::vector<std::string>& allowed) const {
    std::optional<Placement> kept;
    for (const auto& [name, server] : found_.servers) {
      if (server.slot != slot || !Contains(allowed, server.location)) continue;
      if (!kept || server.resource.id < found_.servers.at(kept->name).resource.id)
        kept = {name, server.location};
    }
    return kept;
  }

  bool HasVolumeIn(const std::string& slot, const std::string& location) const {
    return std::ranges::any_of(found_.volumes, [&](const auto& entry) {
      return entry.second.slot == slot && entry.second.location == location;
    });
  }

  std::string FreeName(const std::string& slot, const std::string& location) {
    std::string name = slot;
    for (int attempt = 1; found_.servers.contains(name) || (name != slot && !slots_.insert(name).second);
         ++attempt) {
      const std::string suffix = "-" + location + (attempt == 1 ? "" : fmt::format("-{}", attempt));
      name =
          slot.substr(0, spec::kMaxHostNameLength - std::min(suffix.size(), spec::kMaxHostNameLength - 1)) +
          suffix;
    }
    return name;
  }

  const spec::Spec& spec_;
  const model::Cloud& found_;
  std::set<std::string> slots_;  // And the names that have been made up.
};

}  // namespace

std::map<std::string, Placement> PlaceHosts(const spec::Spec& spec, const model::Cloud& found) {
  Placer placer(spec, found);
  for (const spec::Pool& pool : spec.pools()) placer.PlacePool(pool);
  return std::move(placer.placements);
}

spec::Spec WithPlacedNames(const spec::Spec& spec, const std::optional<model::CloudView>& cloud) {
  if (!cloud || spec.Get(spec::kMachinesProvider) != "hetzner") return spec;
  std::map<std::string, std::string> names;
  for (const auto& [slot, placement] : PlaceHosts(spec, cloud->found)) names[slot] = placement.name;
  return spec.WithHostNames(names);
}

spec::Spec WithPresentNames(const spec::Spec& spec, const model::Cloud& found) {
  std::map<std::string, std::string> names;
  for (const auto& [slot, placement] : PlaceHosts(spec, found)) names[slot] = placement.name;
  for (const auto& [name, server] : found.servers) {
    const auto slot = names.find(server.slot);
    if (slot != names.end() &&
        (!found.servers.contains(slot->second) || found.servers.at(slot->second).fresh))
      slot->second = name;
  }
  return spec.WithHostNames(names);
}

}  // namespace slipway::render
