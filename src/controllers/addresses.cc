#include "controllers/addresses.h"

#include <set>

#include "base/text.h"
#include "base/units.h"
#include "controllers/controllers.h"

namespace slipway::controllers {
namespace {

using doc::Object;

// It also tells the addresses that we gave from those of another controller.
constexpr std::string_view kCondition = "slipway.dev/AddressAssigned";

doc::Value ConditionOf(const doc::Value& service) {
  for (const doc::Value& condition : service["status"]["conditions"].list()) {
    if (condition["type"].text() == kCondition) return condition;
  }
  return {};
}

const doc::Value::List& IngressOf(const doc::Value& service) {
  return service["status"]["loadBalancer"]["ingress"].list();
}

std::vector<IpAddress> Parsed(const std::vector<std::string>& texts) {
  std::vector<IpAddress> addresses;
  for (const std::string& text : texts) {
    if (const auto address = IpAddress::Parse(text); address.ok()) addresses.push_back(*address);
  }
  return addresses;
}

std::vector<IpAddress> AddressesOf(const doc::Value& service) {
  std::vector<std::string> texts;
  for (const doc::Value& entry : IngressOf(service)) texts.push_back(entry["ip"].text());
  return Parsed(texts);
}

struct Claim {
  const doc::Value* service;
  std::vector<IpRange> ranges;  // One for each of its families that there are addresses in.
  std::optional<IpAddress> asked;
  std::map<IpFamily, IpAddress> given;
  std::string problem;
};

Claim ClaimOf(const doc::Value& service, const std::vector<IpRange>& ranges) {
  Claim claim{.service = &service};
  if (service["spec"]["type"].text() != "LoadBalancer" || !service["spec"]["loadBalancerClass"].is_null() ||
      ranges.empty()) {
    return claim;
  }
  for (const IpRange& range : ranges) {
    if (Contains(service["spec"]["ipFamilies"].texts(), range.is_v6() ? "IPv6" : "IPv4"))
      claim.ranges.push_back(range);
  }
  if (claim.ranges.empty()) claim.problem = "projects.loadBalancerRange has no range of its IP family";
  const std::string& asked = service["spec"]["loadBalancerIP"].text();
  if (asked.empty()) return claim;
  const auto address = IpAddress::Parse(asked);
  if (address.ok() &&
      std::ranges::any_of(claim.ranges, [&](const IpRange& range) { return range.Contains(*address); })) {
    claim.asked = *address;
  } else {
    claim.ranges.clear();
    claim.problem = "its loadBalancerIP is outside projects.loadBalancerRange";
  }
  return claim;
}

class Pool {
 public:
  void Exclude(const std::vector<IpAddress>& addresses) { taken_.insert(addresses.begin(), addresses.end()); }

  void Keep(Claim& claim) {
    for (const IpRange& range : claim.ranges) {
      for (const IpAddress& held : AddressesOf(*claim.service)) {
        const bool wanted = !claim.asked || !range.Contains(*claim.asked) || claim.asked == held;
        if (wanted && range.Contains(held) && !claim.given.contains(range.family())) Take(claim, held);
      }
    }
  }

  void GiveAsked(Claim& claim) {
    if (claim.asked && !claim.given.contains(claim.asked->family()) && !Take(claim, *claim.asked))
      claim.problem = "another Service has its loadBalancerIP";
  }

  void GiveAny(Claim& claim) {
    for (const IpRange& range : claim.ranges) {
      if (claim.given.contains(range.family()) || (claim.asked && range.Contains(*claim.asked))) continue;
      // Routers may take the first address of a larger range, and IPv4's last, for the network's own.
      const std::uint64_t size = range.CountBlocks(range.first().bits());
      const std::uint64_t edge = size > 2 ? 1 : 0;
      const std::uint64_t end = size - (range.is_v6() ? 0 : edge);
      std::uint64_t& index = searched_.try_emplace(range.family(), edge).first->second;
      while (index < end && !Take(claim, *range.At(index))) ++index;
      if (index == end) claim.problem = range.ToString() + " has no address left";
    }
  }

 private:
  bool Take(Claim& claim, const IpAddress& address) {
    return taken_.insert(address).second && claim.given.emplace(address.family(), address).second;
  }

  std::set<IpAddress> taken_;
  std::map<IpFamily, std::uint64_t> searched_;
};

// Null if the Service has it already.
doc::Value StatusFor(const Claim& claim, std::int64_t now) {
  std::vector<IpAddress> addresses;
  doc::Value ingress;
  for (const auto& entry : claim.given) {
    addresses.push_back(entry.second);
    ingress.Append(Object({{"ip", entry.second.ToString()}}));
  }
  doc::Value condition;
  if (!claim.ranges.empty() || !claim.problem.empty()) {
    condition = Object({{"type", kCondition},
                        {"status", claim.problem.empty() ? "True" : "False"},
                        {"reason", claim.problem.empty() ? "Assigned" : "NoAddress"},
                        {"message", claim.problem}});
  }
  if (addresses == AddressesOf(*claim.service) && doc::Includes(ConditionOf(*claim.service), condition))
    return {};
  doc::Value conditions;
  for (const doc::Value& other : (*claim.service)["status"]["conditions"].list()) {
    if (other["type"].text() != kCondition) conditions.Append(other);
  }
  if (!condition.is_null()) {
    condition.Set("lastTransitionTime", FormatTime(now));
    conditions.Append(condition);
  }
  return Object({{"conditions", conditions}, {"loadBalancer", Object({{"ingress", ingress}})}});
}

// From a new list, since a mirror that is behind would show an address as free.
Status WriteAddresses(const Pass& pass) {
  std::string version;
  TRY_ASSIGN(const Objects services, ListAll(pass.api, {.path = "/api/v1/services"}, version, pass.context));
  Status first_failure;
  for (const auto& [key, status] :
       AssignAddresses(services, pass.inputs.config.balancer_ranges, pass.context.clock().UnixSeconds())) {
    const doc::Value& service = *services.at(key);
    const Result<doc::Value> written =
        pass.api.Patch(CorePath(NamespaceOf(service), "services", NameOf(service)) + "/status", service,
                       Object({{"status", status}}), pass.context);
    if (!written.ok() && first_failure.ok()) first_failure = written.error().Within(key);
  }
  return first_failure;
}

}  // namespace

std::map<std::string, doc::Value> AssignAddresses(const Objects& services, const std::vector<IpRange>& ranges,
                                                  std::int64_t now) {
  Pool pool;
  std::vector<Claim> claims;
  for (const auto& [key, service] : services) {
    if (ConditionOf(*service).is_null() && !IngressOf(*service).empty()) {
      pool.Exclude(AddressesOf(*service));
    } else {
      claims.push_back(ClaimOf(*service, ranges));
    }
  }
  // Should two leaders ever have given out one address, the older Service keeps it.
  std::ranges::stable_sort(claims, {}, [](const Claim& claim) {
    return (*claim.service)["metadata"]["creationTimestamp"].text();
  });
  for (Claim& claim : claims) pool.Keep(claim);
  for (const auto& entry : services) pool.Exclude(Parsed((*entry.second)["spec"]["externalIPs"].texts()));
  for (Claim& claim : claims) pool.GiveAsked(claim);
  std::map<std::string, doc::Value> statuses;
  for (Claim& claim : claims) {
    pool.GiveAny(claim);
    if (doc::Value status = StatusFor(claim, now); !status.is_null())
      statuses[KeyOf(*claim.service)] = std::move(status);
  }
  return statuses;
}

Controller AddressAssigner(const Mirror& services) {
  return [&services](const Pass& pass) {
    const Objects seen = services.Snapshot();
    std::string state;
    for (const auto& entry : AssignAddresses(seen, pass.inputs.config.balancer_ranges, 0))
      state += VersionOf(*seen.at(entry.first)) + " ";
    if (state.empty()) return;
    pass.tasks.Run(
        "cannot give LoadBalancer Services their addresses", state + pass.inputs.digest,
        [&] { return WriteAddresses(pass); }, pass.context);
  };
}

}  // namespace slipway::controllers
