// Steps that have a host make one component true, under the permit where that disrupts the control plane.
#include "apply/effects.h"
#include "apply/given.h"
#include "base/text.h"

namespace slipway::apply {
namespace {

using model::Precondition;

// The host's own limit for a change and its undoing, and time to wait for an earlier one to end.
constexpr Duration kConvergeTimeout = 20min;
constexpr Duration kPreconditionTimeout = 60s;

Status AnotherApiServerReady(Run& run, const std::string& host, const Context& context) {
  constexpr model::Role kRole = model::Role::kControlPlane;
  // The proxies still know the leaving servers only while the one that stays restarts.
  const bool alone = run.desired.HostsWith(kRole) == std::vector{host};
  for (const std::string& other : alone ? run.AnsweringOrLeaving(kRole) : run.Answering(kRole)) {
    if (other == host) continue;
    if (run.fleet.Call(other, model::CheckHealth{{std::string(model::kApiServer)}}, context).ok()) return {};
  }
  return Unavailable("no other API server is ready");
}

}  // namespace

Status CheckPreconditions(Run& run, const model::Step& step, const Context& context) {
  TRY(run.Retry(step, kPreconditionTimeout, context, [&]() -> Status {
    if (Contains(step.preconditions, Precondition::kOthersFormQuorum))
      TRY(OthersFormQuorum(run, *step.host, context));
    if (Contains(step.preconditions, Precondition::kAnotherApiServerReady))
      TRY(AnotherApiServerReady(run, *step.host, context));
    return {};
  }));
  // This computer may have slept meanwhile, and a cloud does not refuse a run that was overtaken.
  return run.CheckNotOvertaken(context);
}

namespace {

// A probe that fails for this long is not a server that is only busy.
constexpr Duration kLongestLapse = 15s;

enum class Deed { kRestart, kStop };

Status UnderPermit(Run& run, const model::Step& step, const std::string& component, Deed deed,
                   const Context& context, const std::function<Status()>& act) {
  TRY_ASSIGN(rollout::Writer* const writer, run.Lock(step, context));
  TRY(run.permit.Join(*step.host, [&] { return writer->TakePermit(*step.host, component, context); }));
  Status status = CheckPreconditions(run, step, context)
                      .Within(deed == Deed::kStop ? "it is not safe to stop" : "it is not safe to restart");
  if (status.ok()) status = act();
  // The host may still be at work, and the permit must stand until a later run sees how that ended.
  if (status.Is(ErrorKind::kOutcomeUnknown) || status.Is(ErrorKind::kCancelled)) return status;
  const Status released = run.permit.Leave(*step.host, [&] {
    // A host that is rebuilt keeps the permit until it is healthy again.
    return deed == Deed::kStop && run.observed.replaced ? Status()
                                                        : writer->ReleasePermit(*step.host, context);
  });
  return status.ok() ? released : status;
}

Status ConvergeUnderPermit(Run& run, const model::Step& step, const model::Converge& request,
                           const Context& context) {
  return UnderPermit(run, step, *step.target, Deed::kRestart, context,
                     [&] { return SendConverge(run, step, *step.target, request, context); });
}

// What lets a listed restart go ahead with the API up. Nothing, if it would mean downtime that was not
// listed.
std::optional<Precondition> CoverFor(const Run& run, const model::Step& step) {
  if (step.action != model::Action::kRestart) return std::nullopt;
  if (step.target == model::kEtcd && run.Answering(model::Role::kEtcd).size() > 2)
    return Precondition::kOthersFormQuorum;
  if (step.target == model::kApiServer && run.Answering(model::Role::kControlPlane).size() > 1)
    return Precondition::kAnotherApiServerReady;
  return std::nullopt;
}

// Only the repair of what is down goes without the permit, and it may have come back since it was planned.
Status Repair(Run& run, model::Step step, model::Converge request, const Context& context) {
  if (!request.may_restart || !model::IsControlPlane(*step.target))
    return SendConverge(run, step, *step.target, std::move(request), context);
  const std::optional<Precondition> cover = CoverFor(run, step);
  const auto probe = [&]() -> Status {
    TRY(run.fleet.Call(*step.host, model::CheckHealth{{*step.target}}, context));
    return {};
  };
  const Status health = cover ? run.Retry(step, kLongestLapse, context, probe) : probe();
  if (health.Is(ErrorKind::kUnavailable))
    return SendConverge(run, step, *step.target, std::move(request), context);
  TRY(health);
  if (!cover) {
    request.may_restart = false;
    return SendConverge(run, step, *step.target, std::move(request), context)
        .Within("it has recovered since the plan was made");
  }
  step.preconditions = {Precondition::kPermit, *cover};
  request.wait = true;
  return run.InTurn([&] { return ConvergeUnderPermit(run, step, request, context); });
}

}  // namespace

Status Disrupt(Run& run, const model::Step& step, std::string_view component, const Context& context,
               const std::function<Status()>& act) {
  if (Contains(step.preconditions, Precondition::kPermit))
    return UnderPermit(run, step, std::string(component), Deed::kStop, context, act);
  TRY(run.Lock(step, context));
  return act();
}

Status SendConverge(Run& run, const model::Step& step, std::string_view component, model::Converge request,
                    const Context& context) {
  request.component = *run.HostOf(step).Find(component, step.version);
  request.stamp = run.stamp();
  AttachGiven(run.desired, request.component, request);
  if (FollowsTakeover(run, step)) return SendUnderDetour(run, step, request, context);
  TRY(run.fleet.Call(*step.host, request, context, kConvergeTimeout));
  return {};
}

Error WithLastLogLines(Run& run, const std::string& host, std::string_view component, Error error,
                       const Context& context) {
  const model::ReadLogs request = model::LastLogLinesOf(component);
  if (const auto log = run.fleet.Call(host, request, context); log.ok())
    error.message += Excerpt(request, *log);
  return error;
}

Status ConvergeComponent(Run& run, const model::Step& step, const Context& context) {
  if (run.desired.external_etcd && step.target == model::kApiServer) {
    TRY(run.Retry(step, kPreconditionTimeout, context, [&]() -> Status {
      TRY(AdmitExternalEtcd(run, context));
      return {};
    }));
  }
  // The host cannot tell that a kubelet with no Node needs a restart.
  if (step.action == model::Action::kRestart && step.target == model::kKubelet && run.observed.kubernetes &&
      !run.observed.kubernetes->nodes.contains(*step.host)) {
    TRY(run.fleet.Call(*step.host, model::Stop{run.stamp(), {*step.target}}, context, kConvergeTimeout));
  }
  // A service that keeps exiting was planned as stopped, and may happen to be running just now.
  const model::Converge request{
      .may_restart = step.action == model::Action::kRestart || step.action == model::Action::kStart,
      .wait = step.wait};
  if (!Contains(step.preconditions, Precondition::kPermit)) return Repair(run, step, request, context);
  return ConvergeUnderPermit(run, step, request, context);
}

Status Uninstall(Run& run, const model::Step& step, const Context& context) {
  TRY(run.fleet.Call(*step.host, model::Uninstall{run.stamp(), *step.target}, context, kConvergeTimeout));
  return {};
}

Status ReleasePermit(Run& run, const model::Step& step, const Context& context) {
  TRY_ASSIGN(rollout::Writer* const writer, run.Lock(step, context));
  return writer->ReleasePermit(*step.host, context);
}

}  // namespace slipway::apply
