#include "plan/adoption.h"

#include "base/text.h"
#include "model/adoption.h"
#include "plan/draft.h"
#include "plan/refusals.h"

namespace slipway::plan {
namespace {

using model::Action;
using model::Impact;
using model::Role;
using model::Step;

bool LacksProxy(const model::Desired& desired, const model::Observed& observed, const std::string& name) {
  const model::ComponentReport* found = observed.hosts.at(name).report.Find(model::kKubeProxy);
  return Contains(desired.adoption->hosts, name) && desired.hosts.at(name).host.is_node() &&
         (found == nullptr || !found->settled);
}

const model::InheritedHost* InheritanceOf(const model::Observed& observed, const std::string& name) {
  return observed.inherited && observed.inherited->hosts.contains(name) ? &observed.inherited->hosts.at(name)
                                                                        : nullptr;
}

bool HasBegun(const model::Desired& desired, const model::Observed& observed, const std::string& name) {
  const model::InheritedHost* found = InheritanceOf(observed, name);
  return found != nullptr
             ? found->begun
             : !desired.hosts.at(name).at_takeover.empty() && !AwaitsTakeover(desired, observed, name);
}

// What a backup and a takeover need on a host, none of which disturbs kubeadm's programs. And the repair of a
// host that is Slipway's already, since no other is touched while that is down.
bool Prepares(const Step& step, const model::Desired& desired, const model::Observed& observed) {
  using enum Action;
  if (Contains(std::array{kWriteRecord, kEnrol, kIssueCertificates, kSendArtifacts}, step.action))
    return true;
  if (!step.host || !desired.hosts.contains(*step.host) || !step.preconditions.empty()) return false;
  if (Contains(std::array{model::kBase, model::kSigner, model::kPeer, model::kRenewer},
               step.target.value_or("")))
    return true;
  return (step.action == kStart || step.action == kAwait) && !AwaitsTakeover(desired, observed, *step.host);
}

// Slipway's API servers need it to reach any kubelet.
bool GrantsKubeletAccess(const Step& step) {
  return step.action == Action::kApplyObject && step.target->ends_with("/slipway-kubelet-clients");
}

// The one that is half done; then etcd's own hosts, the control plane and the workers, with etcd's leader
// last.
std::vector<const model::DesiredHost*> InOrder(const Draft& draft) {
  std::vector<const model::DesiredHost*> hosts = draft.hosts;
  std::ranges::stable_sort(hosts, {}, [&](const model::DesiredHost* host) {
    const model::Host& place = host->host;
    const bool works = !place.Has(Role::kEtcd) && !place.Has(Role::kControlPlane);
    return std::tuple(works, !HasBegun(draft.desired, draft.observed, place.name), place.is_node(),
                      LeadsEtcd(draft, place.name));
  });
  return hosts;
}

Step HostStep(Draft& draft, const model::DesiredHost& host, std::vector<Step>& refusals) {
  const std::string& name = host.host.name;
  const model::InheritedHost* found = InheritanceOf(draft.observed, name);
  Step step{.action = Action::kTakeOver,
            .host = name,
            .impact = Impact::kRestart,
            .reason = HasBegun(draft.desired, draft.observed, name)
                          ? "its takeover was cut short"
                          : "Slipway's units take the place of kubeadm's, and its pods keep running"};
  for (const model::Component& component : host.at_takeover) {
    step.items.push_back(component.name);
    const model::InheritedProgram* program = found != nullptr ? found->Find(component.name) : nullptr;
    if (program == nullptr) continue;
    step.details.push_back(program->manifest.empty() ? "replace the unit " + component.unit()
                                                     : "replace the static pod " + program->manifest);
  }
  GuardWholeHost(draft, host, step, refusals);
  return step;
}

void WarnOfInheritance(const model::Desired& desired, const model::Observed& observed, model::Plan& plan) {
  const model::InheritedHost* server = observed.inherited ? observed.inherited->FirstServer() : nullptr;
  if (server != nullptr && desired.HostsWith(Role::kControlPlane).size() > 1)
    plan.warnings.emplace_back(
        "have any load balancer of yours check /readyz, so that it is warned of restarts after the adoption");
  if (server != nullptr && server->encryption.provider == "identity")
    plan.warnings.emplace_back(
        "Secrets are not encrypted, and stay so until `slipway rotate encryption-key`");
  if (observed.inherited && observed.inherited->cluster &&
      observed.inherited->cluster->proxy_config["mode"].text() == "ipvs") {
    plan.warnings.push_back(fmt::format(
        "kube-proxy goes from IPVS to {}, which may cut connections that are open through a Service",
        desired.nftables ? "nftables" : "iptables"));
  }
}

// Gives the steps after which every host that answers is Slipway's.
Ids PlanTakeovers(Draft& draft, const Ids& ready, std::vector<Step>& refusals) {
  Ids all = ready;
  Ids previous;
  Ids servers;
  const std::vector<const model::DesiredHost*> hosts = InOrder(draft);
  for (const model::DesiredHost* host : hosts) {
    if (!AwaitsTakeover(draft.desired, draft.observed, host->host.name)) continue;
    Step step = HostStep(draft, *host, refusals);
    step.after = ready + servers + previous;
    previous = {draft.plan.Add(step)};
    if (!step.preconditions.empty()) servers = std::move(servers) + previous;
    all = std::move(all) + previous;
  }
  // Until every API server is Slipway's, a node's proxy might lead to one whose certificate lacks its name.
  for (const model::DesiredHost* host : hosts) {
    if (!LacksProxy(draft.desired, draft.observed, host->host.name)) continue;
    Step step{.action = Action::kTakeOver,
              .host = host->host.name,
              .target = std::string(model::kKubeProxy),
              .impact = Impact::kRestart,
              .reason = "a unit takes the place of the DaemonSet's pod, and Services work meanwhile",
              .after = ready + servers + previous};
    for (const Step& earlier : draft.plan.steps) {
      if (earlier.action == Action::kTakeOver && earlier.host == step.host) step.after.push_back(earlier.id);
    }
    previous = {draft.plan.Add(step)};
    all = std::move(all) + previous;
  }
  return all;
}

}  // namespace

bool AwaitsTakeover(const model::Desired& desired, const model::Observed& observed, const std::string& host) {
  return Contains(desired.adoption->hosts, host) &&
         !IsTakenOver(desired.hosts.at(host).host, observed.hosts.at(host).report);
}

model::Observed AsIfTakenOver(const model::Desired& desired, model::Observed observed) {
  const std::optional<model::InheritedCluster>& cluster =
      observed.inherited ? observed.inherited->cluster : std::nullopt;
  if (!observed.record) {
    observed.record = {
        .stamp = {.cluster_id = *desired.id, .cluster_name = desired.name, .phase = model::Phase::kFounded},
        .for_new_hosts = desired.for_new_hosts,
        .catalog = desired.catalog,
        .etcd_founders = desired.HostsWith(Role::kEtcd),
        .etcd_cluster_id = cluster->etcd_cluster_id,
        .pki = {desired.pki}};
    for (const auto& [name, host] : desired.hosts) observed.record->hosts[name].host = host.host;
    for (const std::string& name : observed.record->Holders())
      observed.hosts.at(name).report.record = observed.record;
  }
  if (cluster && !observed.etcd) observed.etcd = cluster->Etcd();
  if (cluster && !observed.kubernetes) {
    observed.kubernetes = {.nodes = cluster->nodes};
    if (desired.adoption->keeps_dns) {
      observed.kubernetes->objects.emplace(model::kDnsDeploymentPath, cluster->dns_deployment);
      observed.record->objects.try_emplace(std::string(model::kDnsDeploymentPath));
    }
  }
  for (const auto& [name, host] : desired.hosts) {
    if (observed.hosts.at(name).unknown()) continue;
    std::vector<model::Component> taken =
        AwaitsTakeover(desired, observed, name) ? host.at_takeover : std::vector<model::Component>();
    if (LacksProxy(desired, observed, name)) taken.push_back(*host.Find(model::kKubeProxy));
    for (const model::Component& component : taken)
      observed.hosts.at(name).report.components[component.name] = {
          .current = component, .settled = true, .running = true};
  }
  return observed;
}

model::Plan WithTakeovers(model::Plan later, const model::Desired& desired, const model::Observed& observed) {
  if (!observed.record) later.basis.reset();
  if (later.forbidden()) return later;
  if (observed.restoring) {
    later.warnings.push_back(Join(desired.adoption->hosts, ", ") +
                             " may still be kubeadm's. `slipway apply` finishes the adoption");
    return later;
  }
  std::vector<Step> rest = std::exchange(later.steps, {});
  // For the order of the hosts alone.
  model::Observed seen = observed;
  if (!seen.etcd && seen.inherited && seen.inherited->cluster) seen.etcd = seen.inherited->cluster->Etcd();
  Draft draft{desired, seen, std::move(later)};
  ListHosts(draft);
  std::vector<Step>& steps = draft.plan.steps;

  if (rest.empty() || rest.front().action != Action::kWriteRecord)
    draft.plan.Add({.action = Action::kWriteRecord, .reason = "every change is recorded before it is made"});
  // After a restore the control plane is Slipway's, and waits for no takeover.
  const bool restored = !Contains(desired.adoption->hosts, desired.HostsWith(Role::kControlPlane).front());
  const auto moves = [&](const Step& step) { return restored || Prepares(step, desired, observed); };
  std::ranges::copy_if(rest, std::back_inserter(steps), moves);
  std::erase_if(rest, moves);
  Ids sent;
  for (Step& step : steps) {
    // kubeadm's etcd shares its disk with these files, and a quorum must stay quick.
    if (step.action == Action::kSendArtifacts)
      step.after = std::move(step.after) + std::exchange(sent, {step.id});
    std::erase_if(step.after,
                  [&](const std::string& id) { return std::ranges::count(rest, id, &Step::id) > 0; });
    if (step.action == Action::kInstall && !restored)
      step.settings = {"pools." + desired.hosts.at(*step.host).host.pool};
  }
  if (!observed.record) {
    steps.front().impact = Impact::kLive;
    steps.front().reason = "the cluster that kubeadm made is adopted, with its CAs, its keys and its data";
  }

  Ids ready = LastSteps(draft.plan);
  if (std::ranges::none_of(desired.hosts,
                           [&](const auto& entry) { return HasBegun(desired, observed, entry.first); })) {
    ready = {draft.plan.Add({.action = Action::kBackUp,
                             .impact = Impact::kLive,
                             .reason = "no host is taken over without one",
                             .after = ready})};
  }
  if (const auto grant = std::ranges::find_if(rest, GrantsKubeletAccess); grant != rest.end()) {
    grant->after = ready;
    ready = {draft.plan.Add(*grant)};
    rest.erase(grant);
  }
  std::vector<Step> refusals;
  const Ids taken = PlanTakeovers(draft, ready, refusals);
  if (!refusals.empty()) return Refuse(refusals, observed);
  WarnOfInheritance(desired, observed, draft.plan);
  if (!draft.plan.unreachable.empty()) {
    draft.plan.warnings.emplace_back(
        "the adoption is finished only once every host answers, or has left the file");
    return std::move(draft.plan);
  }

  const std::string finished =
      draft.plan.Add({.action = Action::kFinishAdoption,
                      .impact = Impact::kLive,
                      .reason = "every host is Slipway's, so kube-proxy's DaemonSet and ConfigMap go",
                      .after = taken});
  for (Step& step : rest) {
    step.after.push_back(finished);
    if (step.action == Action::kRestart && step.target == model::kApiServer &&
        step.settings == std::vector<std::string>{"pools"})
      step.settings.clear();
    if (step.action == Action::kRestart && step.target == model::kApiServer && step.settings.empty()) {
      step.reason = "from here on it verifies kubelets, and may use any member of etcd" +
                    step.reason.substr(std::min(step.reason.size(), step.reason.find(';')));
    }
    if (step.target == model::kDnsDeploymentPath && desired.adoption->keeps_dns)
      step.reason = "from here on Slipway keeps its image and its count as the file gives them";
    steps.push_back(std::move(step));
  }
  return std::move(draft.plan);
}

}  // namespace slipway::plan
