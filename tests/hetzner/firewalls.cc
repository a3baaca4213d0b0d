// Firewalls: their rules, and what they are applied to.
#include "base/text.h"
#include "hetzner/rules.h"

namespace slipway::fake::cloud {
namespace {

constexpr size_t kFirewalls = 50;
constexpr size_t kFirewallsOfServer = 5;
constexpr size_t kRules = 50;
constexpr size_t kEffectiveRules = 500;
constexpr size_t kRangesInRule = 100;

bool IsPortOrRange(const std::string& text) {
  const std::vector<std::string> ends = Split(text, '-');
  if (ends.empty() || ends.size() > 2) return false;
  const std::int64_t first = ParseInteger(ends.front()).value_or(0);
  const std::int64_t last = ParseInteger(ends.back()).value_or(0);
  return first >= 1 && first <= last && last <= 65535;
}

Value CheckedRule(const Value& rule) {
  const std::string& protocol = rule["protocol"].text();
  const bool has_ports = protocol == "tcp" || protocol == "udp";
  if (has_ports ? !IsPortOrRange(rule["port"].text()) : !rule["port"].is_null())
    throw Invalid("rules", "tcp and udp, and only they, need a port or a range of ports");
  const bool inbound = rule["direction"].text() == "in";
  const std::string_view peers = inbound ? "source_ips" : "destination_ips";
  const std::string_view unused = inbound ? "destination_ips" : "source_ips";
  if (rule[peers].list().empty() || !rule[unused].list().empty())
    throw Invalid("rules", fmt::format("this direction needs {} and no {}", peers, unused));
  if (rule[peers].list().size() > kRangesInRule) throw Invalid("rules", "more than 100 ranges in a rule");

  Value checked = Object({{"direction", rule["direction"]},
                          {"protocol", protocol},
                          {"port", rule["port"]},
                          {"description", rule["description"]},
                          {unused, Array()}});
  for (const Value& range : rule[peers].list())
    checked.Member(peers).Append(RangeIn(range, peers).ToString());
  return checked;
}

Value RulesIn(const Value& body) {
  if (body["rules"].list().size() > kRules) throw Invalid("rules", "more than 50 rules");
  Value rules = Array();
  size_t effective = 0;
  for (const Value& rule : body["rules"].list()) {
    rules.Append(CheckedRule(rule));
    effective += rule["source_ips"].list().size() + rule["destination_ips"].list().size();
  }
  if (effective > kEffectiveRules) throw OverLimit("effective_firewall_rules");
  return rules;
}

void RequireServer(Project& project, const Target& target) {
  if (target.server != 0 && !project.servers.contains(target.server))
    throw Refusal(404, "firewall_resource_not_found", "the server was not found");
}

void Apply(Project& project, Firewall& firewall, const Target& target, std::string_view code_if_applied) {
  RequireServer(project, target);
  if (Contains(firewall.targets, target)) throw Unprocessable(code_if_applied, "already applied");
  for (const auto& [id, server] : project.servers) {
    if (!target.Covers(server) || (target.server == 0 && !server.is_public())) continue;
    const std::vector<Id> applied = project.FirewallsOf(server);
    RequireRoomForFirewalls(server, applied.size() + (Contains(applied, firewall.id) ? 0 : 1));
  }
  firewall.targets.push_back(target);
}

void Withdraw(Project& project, Firewall& firewall, const Target& target) {
  RequireServer(project, target);
  if (std::erase(firewall.targets, target) > 0) return;
  if (target.server != 0 && Contains(project.FirewallsOf(project.servers.Get(target.server)), firewall.id))
    throw Unprocessable("firewall_managed_by_label_selector", "applied through a label selector");
  throw Refusal(404, "firewall_resource_not_found", "the firewall is not applied to this");
}

Job JobOn(const Firewall& firewall, std::string command, const Target& target = {}) {
  Job job{.command = std::move(command), .held = {ResourceOf(firewall)}};
  if (target.server != 0) job.touched = {{Machine::kNoun, target.server}};
  return job;
}

Value Create(Project& project, const Value& body) {
  if (project.firewalls.size() >= kFirewalls) throw OverLimit("firewall_limit");
  auto draft = project.Draft<Firewall>(body);
  draft.rules = RulesIn(body);
  for (const Value& target : body["apply_to"].list())
    Apply(project, draft, TargetIn(target), "server_already_added");

  // Its actions hold it, so it outlives them.
  Firewall& firewall = project.firewalls.Add(draft);
  Job set_rules = JobOn(firewall, "set_firewall_rules");
  set_rules.undo = [&firewall] { firewall.rules = Array(); };
  Value actions = Array({project.actions.Start(std::move(set_rules))});
  for (const Target& target : firewall.targets) {
    Job apply = JobOn(firewall, "apply_firewall", target);
    apply.undo = [&firewall, target] { std::erase(firewall.targets, target); };
    actions.Append(project.actions.Start(std::move(apply)));
  }
  return Object({{"firewall", View(project, firewall)}, {"actions", actions}});
}

Reply Remove(Project& project, Id id) {
  if (!project.firewalls.Get(id).targets.empty())
    throw Unprocessable("resource_in_use", "the firewall is still applied");
  project.firewalls.erase(id);
  return {204};
}

Value SetRules(Project& project, Id id, const Value& body) {
  Firewall& firewall = project.firewalls.Get(id);
  Job job = JobOn(firewall, "set_firewall_rules");
  job.effect = [&firewall, rules = RulesIn(body)] { firewall.rules = rules; };
  Value actions = Array({project.actions.Start(std::move(job))});
  for (const Target& target : firewall.targets)
    actions.Append(project.actions.Start(JobOn(firewall, "apply_firewall", target)));
  return Object({{"actions", actions}});
}

// One action for each target, provided that the change would succeed for all of them.
Value ChangeTargets(Project& project, Id id, const Value& targets, const char* command,
                    void (*change)(Project&, Firewall&, const Target&)) {
  Firewall& firewall = project.firewalls.Get(id);
  Firewall trial = firewall;
  for (const Value& description : targets.list()) change(project, trial, TargetIn(description));
  Value actions = Array();
  for (const Value& description : targets.list()) {
    const Target target = TargetIn(description);
    Job job = JobOn(firewall, command, target);
    job.effect = [&project, &firewall, target, change] { change(project, firewall, target); };
    actions.Append(project.actions.Start(std::move(job)));
  }
  return Object({{"actions", actions}});
}

Value ApplyToResources(Project& project, Id id, const Value& body) {
  return ChangeTargets(project, id, body["apply_to"], "apply_firewall",
                       [](Project& within, Firewall& firewall, const Target& target) {
                         Apply(within, firewall, target, "firewall_already_applied");
                       });
}

Value RemoveFromResources(Project& project, Id id, const Value& body) {
  return ChangeTargets(project, id, body["remove_from"], "remove_firewall", Withdraw);
}

}  // namespace

Target TargetIn(const Value& description) {
  const std::string& type = description["type"].text();
  Target target{.use_private_ip = description["use_private_ip"].flag()};
  if (type == "ip") throw Unprocessable("ip_not_owned", "the address is not that of a dedicated server");
  if (type == "server") target.server = description["server"]["id"].integer();
  if (type == "label_selector") target.selector = Selector(description["label_selector"]["selector"].text());
  if (target == Target()) throw Invalid("type", "needs a server or a label selector to go with it");
  return target;
}

void RequireRoomForFirewalls(const Machine& server, size_t count) {
  if (!server.is_public())
    throw Unprocessable("private_net_only_server", "the server has no public interface");
  if (count > kFirewallsOfServer) throw OverLimit("firewalls_per_server");
}

Kind FirewallKind() {
  Kind kind = KindOf(&Project::firewalls);
  kind.unique_names = true;
  kind.create = Create;
  kind.remove = Remove;
  kind.special_verbs = {{"set_rules", SetRules},
                        {"apply_to_resources", ApplyToResources},
                        {"remove_from_resources", RemoveFromResources}};
  return kind;
}

}  // namespace slipway::fake::cloud
