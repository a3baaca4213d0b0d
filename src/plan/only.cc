#include "plan/only.h"

#include <limits>

#include "base/text.h"
#include "plan/addons.h"
#include "spec/suggest.h"

namespace slipway::plan {
namespace {

using model::Action;
using model::Impact;
using model::Step;
using Names = std::set<std::string>;

// Empty for a step that is about the whole host, or the cluster.
std::string ComponentOf(const Step& step) {
  if (step.action == Action::kJoinEtcd || step.action == Action::kLeaveEtcd) return std::string(model::kEtcd);
  return step.host && step.action != Action::kChangeResource ? step.target.value_or("") : "";
}

// For each kind of name, the hosts that each name stands for.
using Directory = std::map<std::string, std::map<std::string, Names>>;

Directory ListNames(const model::Desired& desired, const model::Plan& plan) {
  Directory directory{{"host", {}}, {"pool", {}}, {"component", {}}, {"addon", {}}};
  const auto add = [&](const char* kind, const std::string& name, const std::string& host) {
    directory["host"][host].insert(host);
    if (!name.empty()) directory[kind][name].insert(host);
  };
  for (const auto& [name, host] : desired.hosts) {
    add("pool", host.host.pool, name);
    for (const model::Component& component : host.components) add("component", component.name, name);
  }
  for (const auto& [name, recorded] : plan.record.hosts) {
    if (!desired.hosts.contains(name)) add("pool", recorded.host.pool, name);
  }
  for (const auto& entry : plan.unreachable) add("host", entry.first, entry.first);
  for (const Step& step : plan.steps) {
    if (step.host) add("component", ComponentOf(step), *step.host);
    if (IsAddonStep(step)) directory["addon"][*step.target];
  }
  for (const model::Addon& addon : desired.addons) directory["addon"][addon.name];
  return directory;
}

// Gives its kind and its bare name.
Result<std::pair<std::string, std::string>> LookUp(const std::string& given, const Directory& directory) {
  const size_t slash = given.find('/');
  const std::string prefix = slash == std::string::npos ? "" : given.substr(0, slash + 1);
  const std::string name = given.substr(prefix.size());
  std::vector<std::string> searched;
  std::vector<std::string> found;
  std::vector<std::string> candidates;
  for (const std::string kind : {"host", "pool", "component", "addon"}) {
    if (prefix.empty() ? directory.at(kind).empty() : prefix != kind + "/") continue;
    searched.push_back(kind);
    if (directory.at(kind).contains(name)) found.push_back(kind);
    for (const auto& entry : directory.at(kind)) candidates.push_back(entry.first);
  }
  if (searched.empty())
    return Refused("'{0}' is no kind of name\nhint: write host/{1}, pool/{1} or component/{1}", prefix, name);
  if (found.empty()) {
    const auto closest = spec::Closest(name, candidates);
    return NotFound("no {} is named '{}'{}", spec::Alternatives(searched), name,
                    closest ? fmt::format("\nhint: did you mean '{}{}'?", prefix, *closest) : "");
  }
  // A pool of one host may have that host's name, and then both mean the same.
  const auto hosts = [&](const std::string& kind) { return directory.at(kind).at(name); };
  if (found.size() == 1 || (found.back() == "pool" && hosts("host") == hosts("pool")))
    return std::pair(found[0], name);
  for (std::string& kind : found) kind += "/" + name;
  return Refused("'{}' is ambiguous\nhint: write {}", name, spec::Alternatives(found));
}

bool Removes(const Step& step) {
  using enum Action;
  return Contains(
      std::array{kCordon, kDrain, kStop, kLeaveEtcd, kRetire, kReset, kDeleteNode, kDeleteMachine, kForget},
      step.action);
}

bool Disrupts(const Step& step) { return step.impact >= Impact::kRestart || Removes(step); }

// One step may take several hosts out of the record.
std::vector<std::string> HostsOf(const Step& step) {
  if (step.host) return {*step.host};
  return Removes(step) ? step.items : std::vector<std::string>();
}

bool IsSelected(const Step& step, const Selection& selection) {
  if (IsAddonStep(step)) return selection.addons.contains(*step.target);
  const std::vector<std::string> hosts = HostsOf(step);
  return !hosts.empty() &&
         std::ranges::all_of(hosts, [&](const auto& host) { return selection.hosts.contains(host); }) &&
         (selection.components.empty() || selection.components.contains(ComponentOf(step)));
}

// These count on every API server having its new list of etcd members, or its new address.
bool NeedsApiRestarts(const Step& step) {
  return step.action == Action::kStop || step.action == Action::kLeaveEtcd ||
         (step.target == model::kApiProxy && step.action == Action::kUpdate);
}

// Voters come and go in the order that keeps a majority, so none may overtake a deferred one.
bool Overtakes(const Step& step, const std::set<Action>& deferred) {
  if (step.action == Action::kRetire) return deferred.contains(Action::kRetire);
  return (step.action == Action::kJoinEtcd || step.action == Action::kLeaveEtcd) &&
         deferred.contains(Action::kLeaveEtcd);
}

struct Node {
  const Step* step;
  std::vector<size_t> after;
  bool selected = false;
  bool follows = false;  // It waits for its host to come back from a disruption.
  bool possible = true;  // Nothing that it needs is out of reach.
  bool kept = false;
  // What is out of reach, of this step and all that come before it.
  bool lacks_api_restart = false;
  Names lacks_removal_of;
  std::set<Action> lacks_actions;
  int lacks_wave = std::numeric_limits<int>::max();  // The first.

  // Others are put after such a step to keep an order, and it is never run for their sake.
  bool optional() const {
    return follows || Disrupts(*step) || step->action == Action::kRemoveAddon ||
           step->action == Action::kUncordon || step->action == Action::kPause;
  }
  // It is for its own host alone, though another's step may wait its turn behind it.
  bool takes_turns() const { return step->target == model::kBase || step->action == Action::kAwaitNode; }
};

// An add-on comes after all else only so that it finds the cluster at rest.
bool OnlyFollows(const Step& step, const Step& earlier) {
  return IsAddonStep(step) && !IsAddonStep(earlier) && earlier.action != Action::kWriteRecord &&
         earlier.target != model::kHelm;
}

// Whether `node` is impossible because `earlier` is.
bool Needs(const Node& node, const Node& earlier) {
  if (OnlyFollows(*node.step, *earlier.step)) return false;
  // Workers may be taken over in any order, and all else has its place.
  if (earlier.step->action == Action::kTakeOver)
    return node.step->action != Action::kTakeOver || node.step->host == earlier.step->host ||
           !earlier.step->preconditions.empty();
  if (earlier.step->action == Action::kRemoveAddon) return node.step->action == Action::kUninstall;
  // An ordinary step waits for a restart on its own host only because it uses the service.
  return !earlier.optional() || (!Disrupts(*node.step) && node.step->host == earlier.step->host);
}

void Judge(Node& node, const std::vector<Node>& nodes) {
  const Step& step = *node.step;
  for (const size_t index : node.after) {
    const Node& earlier = nodes[index];
    if ((step.action == Action::kAwaitNode || step.action == Action::kAwait) && Disrupts(*earlier.step) &&
        earlier.step->host == step.host) {
      node.follows = true;
      node.selected |= earlier.selected;
    }
    node.possible &= earlier.possible || !Needs(node, earlier);
    node.lacks_api_restart |= earlier.lacks_api_restart;
    node.lacks_wave = std::min(node.lacks_wave, earlier.lacks_wave);
    node.lacks_removal_of.insert(earlier.lacks_removal_of.begin(), earlier.lacks_removal_of.end());
    node.lacks_actions.insert(earlier.lacks_actions.begin(), earlier.lacks_actions.end());
  }
  const std::vector<std::string> hosts = HostsOf(step);
  for (const std::string& host : hosts) node.possible &= !node.lacks_removal_of.contains(host);
  node.possible &= node.selected || !node.optional();
  node.possible &= !node.lacks_api_restart || !NeedsApiRestarts(step);
  node.possible &= !Overtakes(step, node.lacks_actions);
  node.possible &= step.wave.value_or(0) <= node.lacks_wave;
  if (node.possible) return;
  node.lacks_wave = std::min(node.lacks_wave, step.wave.value_or(node.lacks_wave));
  node.lacks_actions.insert(step.action);
  node.lacks_api_restart |= step.action == Action::kRestart && step.target == model::kApiServer;
  if (Removes(step)) node.lacks_removal_of.insert(hosts.begin(), hosts.end());
}

std::vector<Node> JudgeAll(const model::Plan& plan, const Selection& selection) {
  std::vector<Node> nodes;
  nodes.reserve(plan.steps.size());
  std::map<std::string_view, size_t> places;
  for (const Step& step : plan.steps) {
    Node node{.step = &step, .selected = IsSelected(step, selection)};
    for (const std::string& id : step.after) node.after.push_back(places.at(id));
    Judge(node, nodes);
    node.kept = node.selected && node.possible;
    places[step.id] = nodes.size();
    nodes.push_back(std::move(node));
  }
  return nodes;
}

bool WritesRecord(const Node& node) { return node.step->action == Action::kWriteRecord; }

// Everything is after write-record, and only a change needs it.
void KeepWhatIsNeeded(std::vector<Node>& nodes) {
  for (size_t i = nodes.size(); i-- > 0;) {
    if (!nodes[i].kept) continue;
    for (const size_t index : nodes[i].after) {
      const Step& step = *nodes[i].step;
      const bool waits_its_turn = nodes[index].takes_turns() && nodes[index].step->host != step.host &&
                                  (step.target == model::kBase || step.action == Action::kRestart);
      nodes[index].kept |= nodes[index].possible && !WritesRecord(nodes[index]) && !waits_its_turn &&
                           !OnlyFollows(step, *nodes[index].step);
    }
  }
}

// The first host to take a change tries it out for the rest. Where that host is deferred, the first one that
// is kept must stand in for it, or a bad change would reach many at once.
class Pioneers {
 public:
  void Order(Step& step, const Node& node, const std::string& pool, bool skipped_restart) {
    if (!step.target || (step.action != Action::kRestart && !node.follows)) return;
    const auto found = firsts_.find({pool, *step.target});
    if (found == firsts_.end()) {
      if (!node.follows) firsts_.emplace(std::pair(pool, *step.target), node.step);
    } else if (node.follows) {
      if (found->second->host == step.host) found->second = node.step;
    } else if (skipped_restart && !Contains(step.after, found->second->id)) {
      step.after.push_back(found->second->id);
    }
  }

 private:
  // By pool and component, the step after which it has been tried.
  std::map<std::pair<std::string, std::string>, const Step*> firsts_;
};

}  // namespace

Result<Selection> Select(const std::vector<std::string>& names, const model::Desired& desired,
                         const model::Plan& plan) {
  const Directory directory = ListNames(desired, plan);
  Selection selection;
  Names named;
  Names having;
  for (const std::string& given : names) {
    TRY_ASSIGN(const auto found, LookUp(given, directory));
    const auto& [kind, name] = found;
    if (kind == "addon") selection.addons.insert(name);
    const Names& hosts = directory.at(kind).at(name);
    (kind == "component" ? having : named).insert(hosts.begin(), hosts.end());
    if (kind == "component") selection.components.insert(name);
  }
  selection.hosts = named.empty() ? having : named;
  if (having.empty()) return selection;
  std::erase_if(selection.hosts, [&](const std::string& host) { return !having.contains(host); });
  return selection;
}

model::Plan Only(const model::Plan& plan, const Selection& selection) {
  if (!IsDivisible(plan)) return plan;
  std::vector<Node> nodes = JudgeAll(plan, selection);
  KeepWhatIsNeeded(nodes);
  if (std::ranges::any_of(nodes, [](const Node& n) { return n.kept && n.step->impact != Impact::kNone; })) {
    for (Node& node : nodes) node.kept |= WritesRecord(node) && node.possible;
    KeepWhatIsNeeded(nodes);
  }

  model::Plan part = plan;
  part.steps.clear();
  // For each step, the kept ones that whatever was after it is now after.
  std::vector<Names> stand_ins(nodes.size());
  Pioneers pioneers;
  for (size_t i = 0; i < nodes.size(); ++i) {
    Step step = *nodes[i].step;
    Names after;
    bool skipped_restart = false;
    for (const size_t index : nodes[i].after) {
      after.insert(stand_ins[index].begin(), stand_ins[index].end());
      skipped_restart |= !nodes[index].kept && nodes[index].optional();
    }
    if (!nodes[i].kept) {
      stand_ins[i] = std::move(after);
      part.deferred.push_back(std::move(step));
      continue;
    }
    stand_ins[i] = {step.id};
    step.after.assign(after.begin(), after.end());
    const auto recorded = plan.record.hosts.find(step.host.value_or(""));
    pioneers.Order(step, nodes[i], recorded == plan.record.hosts.end() ? "" : recorded->second.host.pool,
                   skipped_restart);
    part.steps.push_back(std::move(step));
  }
  return part;
}

}  // namespace slipway::plan
