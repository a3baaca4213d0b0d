// The services and targets of load balancers.
#include <algorithm>

#include "base/text.h"
#include "hetzner/rules.h"

namespace slipway::fake::cloud {
namespace {

void RequireBetween(const Value& holder, std::string_view field, std::int64_t least, std::int64_t most) {
  const std::int64_t number = holder[field].integer();
  if (number < least || number > most)
    throw Invalid(field, fmt::format("must be from {} to {}", least, most));
}

Value OnTopOf(Value defaults, const Value& given) {
  for (const auto& [key, member] : given.map()) defaults.Set(key, member);
  return defaults;
}

// With the defaults filled in, as it is shown from then on.
Value CheckedService(Value service) {
  RequireBetween(service, "listen_port", 1, 65535);
  RequireBetween(service, "destination_port", 1, 65535);
  service.Set("proxyprotocol", service["proxyprotocol"].flag());
  const std::string protocol = service["protocol"].text();
  if (protocol == "tcp") {
    service.Erase("http");
  } else if (protocol == "http" || protocol == "https") {
    Value http = OnTopOf(Object({{"cookie_name", "HCLBSTICKY"},
                                 {"cookie_lifetime", 300},
                                 {"timeout_idle", 50},
                                 {"sticky_sessions", false},
                                 {"certificates", Array()},
                                 {"redirect_http", false}}),
                         service["http"]);
    if (protocol == "http") doc::Merge(http, Object({{"certificates", {}}, {"redirect_http", {}}}));
    service.Set("http", http);
  } else {
    throw Invalid("protocol", "must be tcp, http or https");
  }

  Value& check = service.Member("health_check");
  // The document requires one, but older clients send none.
  if (check.is_null()) {
    check = Object({{"protocol", "tcp"},
                    {"port", service["destination_port"]},
                    {"interval", 15},
                    {"timeout", 10},
                    {"retries", 3}});
  }
  RequireBetween(check, "port", 1, 65535);
  RequireBetween(check, "interval", 3, 60);
  RequireBetween(check, "timeout", 1, 60);
  RequireBetween(check, "retries", 1, 5);
  if (check["protocol"].text() == "http") {
    check.Set("http", OnTopOf(Object({{"domain", {}},
                                      {"path", "/"},
                                      {"response", ""},
                                      {"status_codes", Array({"2??", "3??"})},
                                      {"tls", false}}),
                              check["http"]));
  } else {
    check.Erase("http");
  }
  return service;
}

std::vector<Value>::iterator FindService(Balancer& balancer, const Value& body) {
  return std::ranges::find_if(
      balancer.services, [&](const Value& other) { return other["listen_port"] == body["listen_port"]; });
}

Effect PlanService(Project& project, Id id, const Value& body) {
  Balancer& balancer = project.balancers.Get(id);
  Balancer changed = balancer;
  AddService(changed, body);
  return [&balancer, services = std::move(changed.services)] { balancer.services = services; };
}

Effect UpdateService(Project& project, Id id, const Value& body) {
  Balancer& balancer = project.balancers.Get(id);
  const auto service = FindService(balancer, body);
  if (service == balancer.services.end()) throw Missing("service");
  Value merged = *service;
  doc::Merge(merged, body);
  return [service, updated = CheckedService(merged)] { *service = updated; };
}

Effect DeleteService(Project& project, Id id, const Value& body) {
  Balancer& balancer = project.balancers.Get(id);
  const auto service = FindService(balancer, body);
  if (service == balancer.services.end()) throw Missing("service");
  return [&balancer, service] { balancer.services.erase(service); };
}

Effect PlanTarget(Project& project, Id id, const Value& body) {
  Balancer& balancer = project.balancers.Get(id);
  Balancer changed = balancer;
  AddTarget(project, changed, body);
  return [&balancer, targets = std::move(changed.targets)] { balancer.targets = targets; };
}

Effect RemoveTarget(Project& project, Id id, const Value& body) {
  Balancer& balancer = project.balancers.Get(id);
  const Target target = TargetIn(body);
  if (!Contains(balancer.targets, target)) throw Missing("target");
  return [&balancer, target] { std::erase(balancer.targets, target); };
}

}  // namespace

void AddService(Balancer& balancer, const Value& service) {
  if (FindService(balancer, service) != balancer.services.end())
    throw Refusal(412, "source_port_already_used", "the listen port is already in use");
  if (std::ssize(balancer.services) >= balancer.type->view["max_services"].integer())
    throw OverLimit("max_services");
  balancer.services.push_back(CheckedService(service));
}

void AddTarget(Project& project, Balancer& balancer, const Value& description) {
  const Target target = TargetIn(description);
  if (Contains(balancer.targets, target)) throw Unprocessable("target_already_defined", "already a target");
  if (target.use_private_ip && balancer.attachments.empty())
    throw Unprocessable("load_balancer_not_attached_to_network", "the load balancer has no network");
  if (!target.use_private_ip && !balancer.public_interface)
    throw Unprocessable("load_balancer_public_interface_disabled", "the public interface is disabled");
  if (target.server != 0) {
    const Machine& server = project.servers.Get(target.server);
    if (server.zone() != balancer.zone()) throw Invalid("server", "in another network zone");
    if (!TargetAddress(balancer, target, server)) {
      throw Unprocessable(target.use_private_ip ? "resolve_cloud_private_targets_error"
                                                : "resolve_cloud_public_targets_error",
                          "the server has no address that the load balancer could use");
    }
  }
  balancer.targets.push_back(target);
  if (CountTargets(project, balancer) > balancer.type->view["max_targets"].integer())
    throw OverLimit("max_targets");
}

std::int64_t CountTargets(Project& project, const Balancer& balancer) {
  return std::ranges::count_if(project.servers, [&](const auto& entry) {
    return std::ranges::any_of(balancer.targets, [&](const Target& t) { return t.Covers(entry.second); });
  });
}

void AddTrafficVerbs(Kind& kind) {
  kind.verbs.insert({{"add_service", {"add_service", PlanService}},
                     {"update_service", {"update_service", UpdateService}},
                     {"delete_service", {"delete_service", DeleteService}},
                     {"add_target", {"add_target", PlanTarget}},
                     {"remove_target", {"remove_target", RemoveTarget}}});
}

}  // namespace slipway::fake::cloud
