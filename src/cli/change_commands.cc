// plan, apply and destroy.
#include <unistd.h>

#include <array>

#include "apply/apply.h"
#include "base/files.h"
#include "base/text.h"
#include "cli/cluster.h"
#include "cli/commands.h"
#include "cli/plan_view.h"
#include "cli/progress_view.h"
#include "crypto/digest.h"
#include "doc/codec.h"
#include "observe/desire.h"
#include "plan/plan.h"

namespace slipway::cli {
namespace {

using model::Impact;

std::string WhoAmI(const Context& context) {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  return fmt::format("{}@{} (process {}, since {})",
                     EnvironmentVariable("USER").value_or(fmt::format("user {}", getuid())), host.data(),
                     getpid(), FormatTime(context.clock().UnixSeconds()));
}

// With JSON on standard output, what is for people goes to standard error.
void Tell(const Options& options, std::string_view text, Colour colour = Colour::kPlain) {
  (options.json() ? Say : Print)(text, colour);
}

void ShowPlan(const Options& options, const model::Plan& plan) {
  for (const Passage& passage : DescribePlan(plan)) Tell(options, passage.text, passage.colour);
}

// Equal for two plans that would do the same things to the same cluster.
std::string Fingerprint(const apply::Prepared& prepared) {
  crypto::Hasher hasher;
  hasher.Add(doc::ToJson(doc::Encode(prepared.plan.basis)));
  for (const model::Step& step : prepared.plan.steps) {
    hasher.Add(doc::ToJson(doc::Array({step.id, doc::NameOf(step.impact), step.items, step.details})));
  }
  for (const auto& [name, host] : prepared.desired.hosts) {
    hasher.Add(doc::ToJson(doc::Array({doc::Encode(host.host), doc::Encode(host.labels), host.taints})));
    for (const model::Component& component : host.components) hasher.Add(component.Digest());
  }
  for (const model::Object& object : prepared.desired.objects) hasher.Add(doc::ToJson(object.body));
  return hasher.Finish();
}

Result<std::string> SavedFingerprint(const std::string& path) {
  TRY_ASSIGN(const std::string text, ReadFile(path));
  const doc::Value saved = doc::ParseJson(text).ValueOr({});
  if (!saved["fingerprint"].is_text()) {
    return Refused("{} is not a plan that `slipway plan --out` saved\nhint: a cluster file is given with -f",
                   path);
  }
  if (saved["format"].integer() > model::Plan::kFormat)
    return Refused("{} was saved by a newer Slipway", path);
  return saved["fingerprint"].text();
}

Result<apply::Prepared> CompareFiles(const std::string& old_file, const spec::Spec& spec,
                                     const Context& context) {
  TRY_ASSIGN(const spec::Spec old_spec, LoadSpec(old_file));
  TRY_ASSIGN(const auto index, OfflineIndex(spec, context));
  TRY_ASSIGN(const model::Desired before, observe::DesireOffline(old_spec, {}, index));
  apply::Prepared prepared{.observed =
                               plan::AsIfApplied(before, old_spec.Get(spec::kMachinesProvider) == "local")};
  TRY_ASSIGN(prepared.desired, observe::DesireOffline(spec, prepared.observed, index));
  plan::AssumeNewHostsAreEmpty(prepared.desired, prepared.observed);
  prepared.plan = plan::MakePlan(prepared.desired, prepared.observed);
  prepared.plan.basis.reset();
  return prepared;
}

Status CheckAllowed(const Options& options, const model::Plan& plan) {
  for (const model::Step& step : plan.steps) {
    const std::string_view name = doc::NameOf(step.impact);
    if ((step.impact != Impact::kReplace && step.impact != Impact::kDelete) || Contains(options.allow, name))
      continue;
    return Refused("the plan has steps of the class {0}, and nothing was changed\nhint: give --allow {0}",
                   name);
  }
  return {};
}

Status Confirm(std::string_view question, const std::vector<std::string>& accepted, const Context& context) {
  TRY_ASSIGN(const std::string answer, Ask(question, context));
  return Contains(accepted, Lower(answer)) ? Status() : Refused("not confirmed, so nothing was changed");
}

// Runs the plan and shows what went wrong.
rollout::Outcome CarryOut(const apply::Prepared& prepared, const Cluster& cluster, const Context& context) {
  rollout::Outcome outcome;
  {
    ProgressView view(prepared.plan, context);
    outcome = apply::Execute(prepared, cluster.world(), WhoAmI(context), view, context);
  }
  for (const auto& [step, error] : outcome.failures) {
    if (error.kind == ErrorKind::kCancelled && context.Cancelled()) continue;
    const std::string cause =
        error.kind == ErrorKind::kCancelled ? "another apply has taken the cluster's lock" : error.message;
    Fail(Refused("{}{} failed: {}", step.host ? *step.host + ": " : "", step.Title(), Hang(cause, "  ")));
  }
  return outcome;
}

// Says how it ended, and gives the exit status.
int Conclude(const Options& options, const model::Plan& plan, const rollout::Outcome& outcome,
             Duration took) {
  const bool ok = outcome.ok() && !plan.forbidden() && plan.unreachable.empty();
  if (options.json()) {
    doc::Value result = plan.ToValue();
    result.Set("ok", ok);
    result.Set("failures", doc::Array());
    for (const auto& [step, error] : outcome.failures) {
      result.Member("failures").Append(doc::Object({{"id", step.id}, {"error", error.message}}));
    }
    PrintJson(result);
  }
  if (!outcome.ok()) {
    Say(fmt::format("Stopped: {} of {} done. Running `slipway {}` again goes on from here.\n", outcome.done,
                    Counted(plan.steps.size(), "step"), options.command),
        Colour::kRed);
  } else if (outcome.done > 0) {
    Tell(options, fmt::format("Done: {} in {}s.\n", Counted(outcome.done, "step"), took / 1s),
         Colour::kGreen);
  }
  if (!plan.unreachable.empty())
    Fail(Refused("{} could not be reached", Counted(plan.unreachable.size(), "host")));
  return ok ? 0 : 1;
}

}  // namespace

Result<int> Plan(const Options& options, const Context& context) {
  TRY_ASSIGN(const spec::Spec spec, LoadSpec(options.file));
  const Cluster cluster(spec);
  TRY_ASSIGN(const apply::Prepared prepared, options.from.empty()
                                                 ? apply::Prepare(spec, cluster.world(), context)
                                                 : CompareFiles(options.from, spec, context));
  const model::Plan& plan = prepared.plan;
  if (options.json()) {
    PrintJson(plan.ToValue());
  } else {
    ShowPlan(options, plan);
  }
  if (plan.forbidden()) return 1;
  if (const auto ceiling = doc::EnumNamed<Impact>(options.max_impact); ceiling && plan.impact() > *ceiling) {
    return Refused("the plan's impact is {}, which is above {}", doc::NameOf(plan.impact()),
                   options.max_impact);
  }
  if (!options.out.empty()) {
    doc::Value saved = plan.ToValue();
    saved.Set("fingerprint", Fingerprint(prepared));
    TRY(WriteFileAtomically(options.out, doc::ToPrettyJson(saved), 0644));
  }
  if (!plan.unreachable.empty())
    return Refused("{} could not be reached", Counted(plan.unreachable.size(), "host"));
  return options.detailed_exitcode && !plan.steps.empty() ? 2 : 0;
}

Result<int> Apply(const Options& options, const Context& context) {
  TRY_ASSIGN(const spec::Spec spec, LoadSpec(options.file));
  std::string saved;
  if (!options.subject.empty()) {
    TRY_ASSIGN(saved, SavedFingerprint(options.subject));
  }
  const Cluster cluster(spec);
  for (bool first = true;; first = false) {
    TRY_ASSIGN(apply::Prepared prepared, apply::Prepare(spec, cluster.world(), context));
    if (!saved.empty() && saved != Fingerprint(prepared)) {
      return Refused("the cluster or the file has changed since {} was saved; plan again", options.subject);
    }
    if (options.stage) prepared.plan = plan::OnlyStaging(prepared.plan);
    const model::Plan& plan = prepared.plan;
    ShowPlan(options, plan);
    if (plan.forbidden() || plan.steps.empty()) return Conclude(options, plan, {}, {});
    TRY(CheckAllowed(options, plan));
    if (!options.yes && saved.empty()) TRY(Confirm("Carry this out? [y/N] ", {"y", "yes"}, context));
    const Duration started = context.clock().Monotonic();
    const rollout::Outcome outcome = CarryOut(prepared, cluster, context);
    // Machines that were off are up now, and what they need gets a plan of its own.
    if (plan.partial && outcome.ok() && first && saved.empty()) continue;
    const int status = Conclude(options, plan, outcome, context.clock().Monotonic() - started);
    if (status == 0 && plan.partial) return Refused("only machines were started; apply again for the rest");
    return status;
  }
}

Result<int> Destroy(const Options& options, const Context& context) {
  TRY_ASSIGN(const spec::Spec spec, LoadSpec(options.file));
  const Cluster cluster(spec);
  TRY_ASSIGN(const apply::Prepared prepared, apply::PrepareDestroy(spec, cluster.world(), context));
  const model::Plan& plan = prepared.plan;
  if (plan.steps.empty() && plan.unreachable.empty()) {
    Tell(options, "There is nothing to destroy.\n");
  } else {
    ShowPlan(options, plan);
  }
  if (plan.forbidden() || plan.steps.empty()) return Conclude(options, plan, {}, {});
  const std::string name = spec.Get(spec::kName);
  if (!options.yes)
    TRY(Confirm(fmt::format("This cannot be undone. To go on, type the cluster's name ({}): ", name), {name},
                context));
  const Duration started = context.clock().Monotonic();
  const rollout::Outcome outcome = CarryOut(prepared, cluster, context);
  return Conclude(options, plan, outcome, context.clock().Monotonic() - started);
}

}  // namespace slipway::cli
