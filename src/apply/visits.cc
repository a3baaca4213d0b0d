// Steps of a round through the nodes: pausing, and rebooting.
#include "apply/effects.h"
#include "model/recovery_protocol.h"
#include "plan/chores.h"
#include "plan/nodes.h"

namespace slipway::apply {
namespace {

// A server may test its memory for many minutes.
constexpr Duration kBootTimeout = 30min;
constexpr Duration kHealthTimeout = 10min;

// The mark is gone only once the new boot has begun.
Status RebootOnce(Run& run, const model::Step& step, const Context& context) {
  const std::string& host = *step.host;
  const auto report = run.fleet.Call(host, model::Inspect(), context, 30s);
  if (report.ok() && report->reboot_round.empty()) return {};
  TRY(context.Check());
  if (!report.ok()) {
    // The session would hang, and not break.
    run.fleet.Close(host);
    return Unavailable("it does not answer yet");
  }
  TRY_ASSIGN(rollout::Writer* const writer, run.Lock(step, context));
  TRY_ASSIGN(const model::Deadline deadline, writer->HeldUntil(host, context));
  // The order may be given long after the step began.
  TRY(CheckPreconditions(run, step, context));
  const auto ordered = run.fleet.Call(host, model::Reboot{deadline}, context);
  if (ordered.Is(ErrorKind::kRefused)) return ordered.error();
  return Unavailable("it is shutting down");
}

Status CheckBack(Run& run, const model::Host& host, const std::string& boot_id, const Context& context) {
  TRY(run.fleet.Call(host.name, model::CheckHealth(), context));
  if (!host.is_node()) return {};
  // Until its kubelet reports, a Node says what it did before.
  TRY_ASSIGN(const doc::Value node, run.api().Get(clients::NodePath(host.name), context));
  const doc::Value& reported = node["status"]["nodeInfo"]["bootID"];
  return reported.is_text() && reported.text() != boot_id ? Unavailable("its kubelet has not reported yet")
                                                          : Status();
}

}  // namespace

Status Pause(Run& run, const model::Step& step, const Context& context) {
  const model::DesiredHost& first = run.HostOf(step);
  const bool whole_pool = step.target == "pool";
  TRY(run.Wait(step, whole_pool ? run.desired.pause_after_first_pool : first.pace.pause_after_first_host,
               context));
  for (const model::Step& earlier : run.plan.steps) {
    if (earlier.id == step.id) break;
    const bool concerned =
        earlier.action == model::Action::kAwaitNode &&
        (whole_pool ? run.HostOf(earlier).host.pool == first.host.pool : earlier.host == step.host);
    if (!concerned) continue;
    TRY_ASSIGN(const doc::Value node, run.api().Get(clients::NodePath(*earlier.host), context));
    if (const std::string problem = plan::NodeProblem(node); !problem.empty())
      return Refused("{} has not stayed well: {}", *earlier.host, problem);
  }
  return {};
}

Status AskReboot(Run& run, const model::Step& step, const Context& context) {
  TRY(run.Lock(step, context));
  model::AskReboot request{plan::RebootRoundUnderWay(run.observed)};
  for (const model::Step& other : run.plan.steps) {
    if (other.action == model::Action::kReboot)
      request.round[*other.host] = run.observed.hosts.at(*other.host).report.facts.boot_id;
  }
  TRY(run.fleet.Call(*step.host, request, context));
  return {};
}

Status Reboot(Run& run, const model::Step& step, const Context& context) {
  return Disrupt(run, step, "system", context, [&]() -> Status {
    TRY(run.Retry(step, kBootTimeout, context, [&] { return RebootOnce(run, step, context); }));
    return AwaitReturn(run, step, context);
  });
}

Status AwaitReturn(Run& run, const model::Step& step, const Context& context) {
  std::string boot_id;
  return run.Retry(step, kHealthTimeout, context, [&]() -> Status {
    if (boot_id.empty()) {
      TRY_ASSIGN(const model::HostReport report, run.fleet.Call(*step.host, model::Inspect(), context));
      boot_id = report.facts.boot_id;
    }
    return CheckBack(run, run.HostOf(step).host, boot_id, context);
  });
}

}  // namespace slipway::apply
