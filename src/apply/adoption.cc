// Steps that take a cluster over from kubeadm.
#include "model/adoption.h"

#include "apply/effects.h"
#include "apply/given.h"
#include "apply/retries.h"
#include "base/text.h"
#include "crypto/digest.h"
#include "doc/json.h"
#include "plan/nodes.h"
#include "spec/settings.h"

namespace slipway::apply {
namespace {

using doc::Object;
using model::Precondition;
using model::Role;

// The host's own limits for the change and for its undoing, and time to wait for an earlier one to end.
constexpr Duration kTakeOverTimeout = 75min;
// On a Node whose kube-proxy is Slipway's, for as long as the DaemonSet lasts.
constexpr std::string_view kAdoptedLabel = "slipway.dev/adopted";

// Whether the etcd or the API server there is healthy, whoever's it is.
bool Serves(Run& run, const std::string& name, std::string_view component, const Context& context) {
  if (run.fleet.Call(name, model::CheckHealth{{std::string(component)}}, context).ok()) return true;
  const bool etcd = component == model::kEtcd;
  model::Http probe{.endpoint = etcd ? model::LocalEtcd() : model::LocalApiServer(run.desired.api_port),
                    .target = etcd ? "/health" : "/readyz"};
  if (etcd) probe.endpoint.address = run.HostNamed(name).At(model::kEtcdClientPort);
  return run.fleet.Call(name, probe, context, 15s).ValueOr({}).status == 200;
}

std::vector<std::string> OthersServing(Run& run, const model::Step& step, Role role, const Context& context) {
  std::vector<std::string> hosts = run.Answering(role);
  std::erase_if(hosts, [&](const std::string& name) {
    return name == step.host ||
           !Serves(run, name, role == Role::kEtcd ? model::kEtcd : model::kApiServer, context);
  });
  return hosts;
}

Status CheckOthersFormQuorum(Run& run, const model::Step& step, const Context& context) {
  const std::vector<std::string> serving = OthersServing(run, step, Role::kEtcd, context);
  const std::vector<std::string> members = run.desired.HostsWith(Role::kEtcd);
  if (serving.size() >= model::MajorityOf(members.size())) return {};
  std::vector<std::string> unhealthy;
  for (const std::string& member : members) {
    if (member != step.host && !Contains(serving, member)) unhealthy.push_back(member);
  }
  return Unavailable("etcd's other members are not a healthy majority: it is not healthy on {}",
                     Join(unhealthy, ", "));
}

// Waits for the step's preconditions, and gives the way round its API server if there is another.
Result<std::optional<model::Detour>> AwaitCover(Run& run, const model::Step& step, const Context& context) {
  std::vector<std::string> servers;
  TRY(run.Retry(step, kApiTimeout, context, [&]() -> Status {
    if (Contains(step.preconditions, Precondition::kOthersFormQuorum))
      TRY(CheckOthersFormQuorum(run, step, context));
    if (!Contains(step.preconditions, Precondition::kAnotherApiServerReady)) return {};
    servers = OthersServing(run, step, Role::kControlPlane, context);
    return servers.empty() ? Unavailable("no other API server is ready") : Status();
  }));
  if (servers.empty()) return std::nullopt;
  const doc::Value services = *doc::ParseJson(run.desired.fixed.at(std::string(spec::kNetworkServices.path)));
  return model::Detour{.own = run.HostOf(step).host.addresses.at(0),
                       .other = run.HostNamed(servers.front()).addresses.at(0),
                       .port = run.desired.api_port,
                       .service = *IpRange::Parse(services.texts().at(0))->At(1),
                       .nftables = run.desired.nftables};
}

// The old kubelet has stopped, so a lease that moves is the new one's. By its second renewal it has reported.
Status AwaitKubelet(Run& run, const model::Step& step, const Context& context) {
  const std::string lease = "/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases/" + *step.host;
  const auto& cluster = run.observed.inherited->cluster;
  const auto& nodes = run.observed.kubernetes ? run.observed.kubernetes->nodes
                      : cluster               ? cluster->nodes
                                              : std::map<std::string, doc::Value>();
  const bool was_ready = nodes.contains(*step.host) && plan::IsReady(nodes.at(*step.host));
  std::set<std::string> renewals;
  return run.Retry(step, kApiTimeout, context, [&]() -> Status {
    TRY_ASSIGN(const doc::Value held, run.api().Get(lease, context));
    renewals.insert(held["spec"]["renewTime"].text());
    if (renewals.size() < 2) return Unavailable("its kubelet has not reached the API");
    TRY_ASSIGN(const doc::Value node, run.api().Get(clients::NodePath(*step.host), context));
    return !was_ready || plan::IsReady(node) ? Status() : Unavailable("{}", plan::NodeProblem(node));
  });
}

Status TakeOverHost(Run& run, const model::Step& step, const Context& context) {
  const model::DesiredHost& host = run.HostOf(step);
  model::TakeOver request{.stamp = run.stamp(), .components = host.at_takeover};
  TRY_ASSIGN(request.detour, AwaitCover(run, step, context).Within("it is not safe to restart"));
  for (const model::Component& component : request.components) AttachGiven(run.desired, component, request);
  TRY(run.fleet.Call(*step.host, request, context, kTakeOverTimeout));
  Status joined = host.host.is_node() ? AwaitKubelet(run, step, context) : Status();
  if (joined.ok() || joined.Is(ErrorKind::kCancelled)) return joined;
  const Error error = WithLastLogLines(run, *step.host, model::kKubelet, joined.error(), context);
  const auto cover = AwaitCover(run, step, context);
  const auto undone =
      cover.ok() ? run.fleet.Call(*step.host, model::GiveBack{run.stamp(), *cover}, context, kTakeOverTimeout)
                 : cover.error();
  if (undone.ok()) return Refused("it is back on its kubeadm files, since {}", error.message);
  return Error{undone.error().kind,
               fmt::format("going back to its kubeadm files failed: {}. That was tried since {}",
                           undone.error().message, error.message)};
}

Status SetAdoptedLabel(Run& run, const model::Step& step, const std::string& node, const doc::Value& value,
                       const Context& context) {
  const doc::Value patch = Object({{"metadata", Object({{"labels", Object({{kAdoptedLabel, value}})}})}});
  return PatchObject(run, step, clients::NodePath(node), patch, context);
}

// With OnDelete, the new template restarts no pod on the other nodes.
Status KeepDaemonSetOffAdoptedNodes(Run& run, const model::Step& step, const Context& context) {
  const std::string path(model::kProxyDaemonSetPath);
  TRY_ASSIGN(const doc::Value found, GetObject(run, step, path, context));
  constexpr std::string_view kRequired = "requiredDuringSchedulingIgnoredDuringExecution";
  const doc::Value away = Object({{"key", kAdoptedLabel}, {"operator", "DoesNotExist"}});
  doc::Value::List terms =
      found["spec"]["template"]["spec"]["affinity"]["nodeAffinity"][kRequired]["nodeSelectorTerms"].list();
  if (terms.empty()) terms.emplace_back();
  if (found.is_null() || Contains(terms[0]["matchExpressions"].list(), away)) return {};
  for (doc::Value& term : terms) term.Member("matchExpressions").Append(away);
  doc::Value patch;
  doc::Value& spec = patch.Member("spec");
  spec.Set("updateStrategy", Object({{"type", "OnDelete"}, {"rollingUpdate", {}}}));
  spec.Member("template")
      .Member("spec")
      .Member("affinity")
      .Member("nodeAffinity")
      .Set(kRequired, Object({{"nodeSelectorTerms", terms}}));
  return PatchObject(run, step, path, patch, context);
}

// The rules of the one that stops stay in the kernel, so Services work meanwhile.
Status TakeOverProxy(Run& run, const model::Step& step, const Context& context) {
  TRY(KeepDaemonSetOffAdoptedNodes(run, step, context));
  TRY(SetAdoptedLabel(run, step, *step.host, "true", context));
  const std::string pods =
      "/api/v1/namespaces/kube-system/"
      "pods?labelSelector=k8s-app%3Dkube-proxy&fieldSelector=spec.nodeName%3D" +
      *step.host;
  Status status = run.Retry(step, kApiTimeout, context, [&]() -> Status {
    TRY_ASSIGN(const auto left, run.api().List(pods, context, clients::Kubernetes::kMetadata));
    return left.empty() ? Status()
                        : Unavailable("the pod {} has not ended", left[0]["metadata"]["name"].text());
  });
  if (status.ok()) status = SendConverge(run, step, model::kKubeProxy, {.may_restart = true}, context);
  if (status.ok() || status.Is(ErrorKind::kCancelled) || status.Is(ErrorKind::kOutcomeUnknown)) return status;
  TRY(Uninstall(run, step, context).Within(status.error().message));
  TRY(SetAdoptedLabel(run, step, *step.host, {}, context).Within(status.error().message));
  return Refused("kubeadm's kube-proxy is back on it, since {}", status.error().message);
}

}  // namespace

Status InheritKeys(Run& run, const Context& context) {
  model::Values inherited;
  for (const auto& [name, host] : run.observed.inherited->hosts) {
    if (host.keys.empty()) continue;
    TRY_ASSIGN(const model::Values held,
               run.fleet.Call(name, model::ReadInheritedKeys(), context).Within(name));
    for (const auto& [value, digest] : host.keys) {
      if (!held.contains(value) || crypto::Sha256(held.at(value)) != digest)
        return Refused("{} has changed on {} since the plan was made; plan again", value, name);
      inherited.insert(*held.find(value));
    }
  }
  run.values.merge(inherited);
  return {};
}

Status TakeOver(Run& run, const model::Step& step, const Context& context) {
  if (step.target) return TakeOverProxy(run, step, context);
  // The usual checks of the other hosts know only Slipway's components.
  model::Step permitted = step;
  std::erase_if(permitted.preconditions, [](Precondition one) { return one != Precondition::kPermit; });
  return Disrupt(run, permitted, step.items.at(0), context, [&] { return TakeOverHost(run, step, context); });
}

bool FollowsTakeover(const Run& run, const model::Step& step) {
  if (!run.desired.adoption || step.target != model::kApiServer ||
      !Contains(step.preconditions, Precondition::kAnotherApiServerReady))
    return false;
  const model::ComponentReport* found = run.observed.hosts.at(*step.host).report.Find(model::kApiServer);
  return found == nullptr || std::ranges::none_of(found->current.files, [](const model::File& file) {
           return file.Display().find("--kubelet-certificate-authority") != std::string::npos;
         });
}

Status SendUnderDetour(Run& run, const model::Step& step, const model::Converge& request,
                       const Context& context) {
  TRY_ASSIGN(const auto detour, AwaitCover(run, step, context).Within("it is not safe to restart"));
  TRY(run.fleet.Call(*step.host, model::ConvergeUnderDetour{request, *detour}, context, kTakeOverTimeout));
  return {};
}

Status FinishAdoption(Run& run, const model::Step& step, const Context& context) {
  for (const std::string_view path : {model::kProxyDaemonSetPath, model::kProxyConfigPath})
    TRY(run.Retry(step, kApiTimeout, context, [&] { return run.api().Delete(std::string(path), context); }));
  for (const auto& [name, host] : run.desired.hosts) {
    if (host.host.is_node()) TRY(SetAdoptedLabel(run, step, name, {}, context));
  }
  return run.Amend(step, context, [](model::Record& record) { record.adoption->hosts.clear(); });
}

}  // namespace slipway::apply
