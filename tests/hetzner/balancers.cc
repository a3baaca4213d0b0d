// Load balancers: their life, type and interfaces.
#include <algorithm>

#include "hetzner/rules.h"

namespace slipway::fake::cloud {
namespace {

constexpr size_t kBalancers = 20;

const Entry& LocationIn(const Value& body) {
  if (body["location"].is_null() == body["network_zone"].is_null())
    throw Invalid("location", "give either a location or a network zone");
  if (!body["location"].is_null()) return Chosen(Locations(), body, "location");
  for (const auto& [id, location] : Locations()) {
    if (location.view["network_zone"] == body["network_zone"]) return location;
  }
  throw Invalid("network_zone", "unknown network zone");
}

std::string AlgorithmIn(const Value& algorithm) {
  const std::string& type = algorithm["type"].text();
  if (type != "round_robin" && type != "least_connections") throw Invalid("algorithm", "unknown algorithm");
  return type;
}

void RequireUsableWithoutPublicInterface(const Balancer& balancer) {
  if (balancer.attachments.empty())
    throw Unprocessable("load_balancer_not_attached_to_network", "the load balancer has no network");
  if (!std::ranges::all_of(balancer.targets, &Target::use_private_ip))
    throw Unprocessable("targets_without_use_private_ip", "some targets are reached by their public address");
}

Value Create(Project& project, const Value& body) {
  if (project.balancers.size() >= kBalancers) throw OverLimit("load_balancer_limit");
  auto balancer = project.Draft<Balancer>(body);
  balancer.type = &Chosen(BalancerTypes(), body, "load_balancer_type");
  balancer.location = &LocationIn(body);
  balancer.algorithm = body["algorithm"].is_null() ? "round_robin" : AlgorithmIn(body["algorithm"]);
  balancer.ipv4 = FreePublicIpv4(project);
  balancer.ipv6 = FreePublicIpv6(project);
  if (!body["network"].is_null())
    balancer.attachments = {PlanAttachment(project, balancer, Object({{"network", body["network"]}}))};
  for (const Value& service : body["services"].list()) AddService(balancer, service);
  for (const Value& target : body["targets"].list()) AddTarget(project, balancer, target);
  balancer.public_interface = body["public_interface"] != Value(false);
  if (!balancer.public_interface) RequireUsableWithoutPublicInterface(balancer);

  Job job{.command = "create_load_balancer", .held = {ResourceOf(balancer)}};
  job.undo = [&project, id = balancer.id] { project.balancers.erase(id); };
  return Object({{"load_balancer", View(project, project.balancers.Add(balancer))},
                 {"action", project.actions.Start(std::move(job))}});
}

Reply Remove(Project& project, Id id) {
  Job job{.command = "delete_load_balancer", .held = {{Balancer::kNoun, id}}};
  job.effect = [&project, id] { project.balancers.erase(id); };
  if (project.balancer_delete_has_action) return {201, Object({{"action", project.actions.Start(job)}})};
  job.effect();
  return {204};
}

Effect Attach(Project& project, Id id, const Value& body) {
  Balancer& balancer = project.balancers.Get(id);
  if (!balancer.attachments.empty())
    throw Unprocessable("load_balancer_already_attached", "the load balancer already has a network");
  return [&balancer, planned = PlanAttachment(project, balancer, body)] { balancer.attachments = {planned}; };
}

Effect Detach(Project& project, Id id, const Value& body) {
  return PlanDetachment(project, project.balancers.Get(id), body);
}

Effect EnablePublicInterface(Project& project, Id id, const Value& /*body*/) {
  Balancer& balancer = project.balancers.Get(id);
  return [&] { balancer.public_interface = true; };
}

Effect DisablePublicInterface(Project& project, Id id, const Value& /*body*/) {
  Balancer& balancer = project.balancers.Get(id);
  RequireUsableWithoutPublicInterface(balancer);
  return [&] { balancer.public_interface = false; };
}

Effect ChangeType(Project& project, Id id, const Value& body) {
  Balancer& balancer = project.balancers.Get(id);
  const Entry& type = Chosen(BalancerTypes(), body, "load_balancer_type");
  if (std::ssize(balancer.services) > type.view["max_services"].integer() ||
      CountTargets(project, balancer) > type.view["max_targets"].integer())
    throw Unprocessable("invalid_load_balancer_type", "too many services or targets for this type");
  return [&] { balancer.type = &type; };
}

Effect ChangeAlgorithm(Project& project, Id id, const Value& body) {
  Balancer& balancer = project.balancers.Get(id);
  return [&balancer, algorithm = AlgorithmIn(body)] { balancer.algorithm = algorithm; };
}

Effect ChangeReverseName(Project& project, Id id, const Value& body) {
  return PlanReverseName(project.balancers.Get(id), body);
}

}  // namespace

Kind BalancerKind() {
  Kind kind = KindOf(&Project::balancers);
  kind.unique_names = true;
  kind.create = Create;
  kind.remove = Remove;
  kind.verbs = {{"attach_to_network", {"attach_to_network", Attach, NetworkInBody}},
                {"detach_from_network", {"detach_from_network", Detach, NetworkInBody}},
                {"enable_public_interface", {"enable_public_interface", EnablePublicInterface}},
                {"disable_public_interface", {"disable_public_interface", DisablePublicInterface}},
                {"change_type", {"change_load_balancer_type", ChangeType}},
                {"change_algorithm", {"change_algorithm", ChangeAlgorithm}},
                {"change_dns_ptr", {"change_dns_ptr", ChangeReverseName}},
                {"change_protection", {"change_protection", ChangeProtection<&Project::balancers>}}};
  AddTrafficVerbs(kind);
  return kind;
}

}  // namespace slipway::fake::cloud
