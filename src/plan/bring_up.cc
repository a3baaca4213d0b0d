#include "plan/bring_up.h"

#include "base/text.h"
#include "base/units.h"
#include "model/pulled_image.h"
#include "plan/cloud.h"
#include "plan/departures.h"
#include "plan/difference.h"
#include "plan/nodes.h"
#include "plan/preflight.h"

namespace slipway::plan {
namespace {

using model::Action;
using model::Impact;
using model::Step;

std::optional<Step> ArtifactStep(const model::DesiredHost& host, const model::HostReport& report) {
  Step step{.action = Action::kSendArtifacts, .host = host.host.name, .impact = Impact::kLive};
  std::int64_t bytes = 0;
  for (const model::Artifact& artifact : MissingArtifacts(host, report)) {
    step.items.push_back(ArtifactKey(artifact));
    step.details.push_back(artifact.image.empty() ? artifact.name + " " + artifact.version : artifact.image);
    bytes += artifact.size;
  }
  if (step.items.empty()) return std::nullopt;
  step.reason =
      "it lacks " + Counted(step.items.size(), "file") + (bytes > 0 ? " (" + DescribeBytes(bytes) + ")" : "");
  return step;
}

std::vector<std::string> NodeSettings(const model::DesiredHost& host, const model::HostReport& report,
                                      const doc::Value& node, const doc::Value& patch) {
  std::vector<std::string> keys = LabelSettings(host, node, patch);
  const model::ComponentReport* kubelet = report.Find(model::kKubelet);
  if (patch["spec"]["taints"].is_null() || kubelet == nullptr) return keys;
  // The kubelet is given the taints too, to register with.
  for (const std::string& key :
       ChangedSettings(kubelet->current.settings, host.Find(model::kKubelet)->settings)) {
    if (key.ends_with(".taints")) keys.push_back(key);
  }
  return keys;
}

}  // namespace

void PrepareHost(Draft& draft, const model::DesiredHost& host, const Ids& checked) {
  PlanEnrolment(draft, host);
  if (auto step = ArtifactStep(host, draft.ReportOf(host.host.name))) {
    step->after = checked;
    draft.prepared[host.host.name].push_back(draft.plan.Add(*step));
  }
  PlanGroundwork(draft, host);
}

void PlanApiServers(Draft& draft) {
  // A new server first reads all of etcd, so where that is in use they start one at a time.
  const bool in_use = !draft.observed.HostsWithHealthy(model::kApiServer).empty();
  Ids previous;
  for (const model::DesiredHost* host : draft.hosts) {
    const std::string& name = host->host.name;
    const bool queues = in_use && host->host.Has(model::Role::kControlPlane) &&
                        draft.ReportOf(name).Find(model::kApiServer) == nullptr;
    PlanComponent(draft, *host, model::kApiServer, draft.etcd_ready + (queues ? previous : Ids()));
    if (queues) previous = draft.brought_up[name][model::kApiServer];
  }
  draft.servers_up = draft.AllBringingUp(model::kApiServer);
  const std::vector<std::string> leaving = draft.LeaversServing(model::kApiServer);
  if (draft.observed.HostsWithHealthy(model::kApiServer) == leaving) draft.api_ready = draft.servers_up;
  draft.proxies_wait = !leaving.empty() && draft.desired.HostsWith(model::Role::kControlPlane).size() == 1;
  if (draft.Loses(model::Role::kControlPlane)) return;  // It is published as they go.
  const bool grows = draft.observed.record && draft.observed.record->Holders() != draft.plan.record.Holders();
  if (draft.observed.in_lab() &&
      (draft.observed.api_needs_publishing || grows || draft.plan.record.restore)) {
    draft.plan.Add({.action = Action::kPublishApi,
                    .impact = Impact::kLive,
                    .reason = "so that kubectl on this computer reaches the lab",
                    .after = draft.recorded + draft.api_ready});
  }
}

Ids PlanNode(Draft& draft, const model::DesiredHost& host, const Ids& objects, const Ids& network) {
  const std::string& name = host.host.name;
  auto& up = draft.brought_up[name];
  PlanProxy(draft, host);
  const Ids api = draft.api_ready + up[model::kApiProxy];
  PlanComponent(draft, host, model::kControllerManager, api);
  PlanComponent(draft, host, model::kScheduler, api);
  PlanComponent(draft, host, model::kProjects, api + objects);
  PlanComponent(draft, host, model::kCni, {});
  PlanComponent(draft, host, model::kContainerd, up[model::kCni]);
  const auto& seen = draft.observed.kubernetes;
  const Ids cleared = seen ? Ids() : PlanNewNode(draft, host, draft.recorded + draft.api_ready);
  PlanComponent(draft, host, model::kKubelet, api + up[model::kContainerd] + cleared);

  const doc::Value node =
      seen && seen->nodes.contains(name) && !NeedsNewNode(draft, host) ? seen->nodes.at(name) : doc::Value();
  Ids registered = draft.recorded + api + up[model::kKubelet];
  // An upgrade that was cut short goes on where it was, and lifts its cordon itself.
  const bool keeps_cordon = IsDrainedByUpgrade(draft, host) || NeedsResize(draft, name);
  if (const doc::Value patch = NodePatch(host, node, keeps_cordon); !patch.is_null()) {
    registered = {draft.plan.Add(
        {.action = Action::kConfigureNode,
         .host = name,
         .impact = Impact::kLive,
         .reason = HasOurCordon(node) && !keeps_cordon
                       ? "it was cordoned by a run that was cut short, or to be removed, and stays after all"
                       : "its Node does not have the pod range, labels and taints that the file gives",
         .settings = NodeSettings(host, draft.ReportOf(name), node, patch),
         .details = DescribeNodePatch(node, patch),
         .after = registered})};
  }
  PlanComponent(draft, host, model::kPodNetwork, registered + objects);
  // kube-proxy looks for its Node as it starts, and is slow to look again.
  PlanComponent(draft, host, model::kKubeProxy, registered);
  const std::string problem = NodeProblem(node);
  if (problem.empty()) return {};
  if (!draft.desired.pod_network) return registered;
  return {draft.plan.Add(
      {.action = Action::kAwaitNode, .host = name, .reason = problem, .after = registered + network})};
}

void PlanDns(Draft& draft, const Ids& after) {
  if (!draft.desired.pod_network || draft.desired.awaits_workers) return;
  const auto& seen = draft.observed.kubernetes;
  const std::string path(model::kDnsDeploymentPath);
  if (seen && seen->objects.contains(path) && IsAvailable(seen->objects.at(path))) return;
  const auto& artifacts = draft.desired.catalog.artifacts;
  if (draft.observed.in_lab() && std::ranges::count(artifacts, "coredns", model::ImageNameOf) == 0) {
    draft.plan.warnings.emplace_back(
        "lab machines reach no registry and the artifact source has no images, so no pod will "
        "start. `./dev artifacts` makes a folder that has them");
    return;
  }
  Ids needed = draft.api_ready + after;
  for (const auto component :
       {model::kControllerManager, model::kScheduler, model::kPodNetwork, model::kKubeProxy}) {
    needed = std::move(needed) + draft.AllBringingUp(component);
  }
  // A restart may be what loads its image, or what mends its network.
  for (const Step& step : draft.plan.steps) {
    if (step.action == Action::kRestart) needed.push_back(step.id);
  }
  draft.plan.Add(
      {.action = Action::kAwaitDns, .reason = "no CoreDNS pod is known to serve", .after = needed});
}

}  // namespace slipway::plan
