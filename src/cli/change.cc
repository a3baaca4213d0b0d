#include "cli/change.h"

#include <unistd.h>

#include <array>

#include "base/files.h"
#include "base/text.h"
#include "cli/plan_view.h"
#include "cli/progress_view.h"
#include "cli/saved_plan.h"
#include "doc/codec.h"
#include "plan/only.h"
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

std::string HowToGoOn(const Options& options) {
  const std::string bundle = options.bundle.empty() ? "" : " --bundle " + ShellQuote(options.bundle);
  if (options.command == "replace") {
    return fmt::format(
        "Run `slipway replace {0}{1}` again, or `slipway apply{1}` to bring the host back as it is.",
        options.subject, bundle);
  }
  if (options.command == "restore")
    return fmt::format(
        "Run `slipway restore{0}` again or, if its record has been written, `slipway apply{0}`.", bundle);
  if (options.command == "backup") return "No older backup was touched in a store that failed.";
  if (options.command == "rotate" || options.command == "etcd")
    return fmt::format("Running `slipway {} {}` again goes on from here.", options.command,
                       Trim(options.subject + " " + options.ca));
  return fmt::format("Running `slipway {}{}` again goes on from here.",
                     options.command + (options.stepwise ? " --stepwise" : "") + bundle,
                     options.only.empty() ? "" : " --only " + Join(options.only, ","));
}

}  // namespace

void Tell(const Options& options, std::string_view text, Colour colour) {
  (options.json() ? Say : Print)(text, colour);
}

void ShowPlan(const Options& options, const model::Plan& plan) {
  for (const Passage& passage : DescribePlan(plan)) Tell(options, passage.text, passage.colour);
}

Result<size_t> Narrow(apply::Prepared& prepared, const std::vector<std::string>& only) {
  model::Plan& plan = prepared.plan;
  if (only.empty() || !plan::IsDivisible(plan)) return plan.unreachable.size();
  TRY_ASSIGN(const plan::Selection selection, plan::Select(only, prepared.desired, plan).Within("--only"));
  plan = plan::Only(plan, selection);
  return static_cast<size_t>(std::ranges::count_if(
      plan.unreachable, [&](const auto& entry) { return selection.hosts.contains(entry.first); }));
}

Status CheckImpact(const Options& options, const model::Plan& plan) {
  const auto ceiling = doc::EnumNamed<Impact>(options.max_impact);
  if (!ceiling || plan.impact() <= *ceiling) return {};
  return Refused("the plan's impact is {}, which is above {}", doc::NameOf(plan.impact()),
                 options.max_impact);
}

Status ConfirmByName(const std::string& cluster_name, const Context& context) {
  return Confirm(fmt::format("This cannot be undone. To go on, type the cluster's name ({}): ", cluster_name),
                 {cluster_name}, context);
}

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

int Conclude(const Options& options, const model::Plan& plan, size_t missed, const rollout::Outcome& outcome,
             Duration took, const std::vector<std::string>& still_to_change) {
  const bool finished = outcome.ok() && !plan.forbidden() && plan.held_back.empty();
  const bool ok = finished && missed == 0;
  if (options.json()) {
    doc::Value result = plan.ToValue();
    result.Set("ok", ok);
    result.Set("failures", doc::Array());
    for (const auto& [step, error] : outcome.failures) {
      result.Member("failures").Append(doc::Object({{"id", step.id}, {"error", error.message}}));
    }
    if (!outcome.results.empty()) result.Set("results", outcome.results);
    if (finished && !still_to_change.empty()) result.Set("stillToChange", still_to_change);
    PrintJson(result);
  }
  for (const std::string& line : outcome.results) Tell(options, line + "\n");
  if (!outcome.ok()) {
    Say(fmt::format("Stopped: {} of {} done. {}\n", outcome.done, Counted(plan.steps.size(), "step"),
                    HowToGoOn(options)),
        Colour::kRed);
  } else if (outcome.done > 0) {
    Tell(options, fmt::format("Done: {} in {}s.\n", Counted(outcome.done, "step"), took / 1s),
         Colour::kGreen);
  }
  if (finished && !still_to_change.empty())
    Tell(options, fmt::format("Still to change, outside Slipway:\n  {}\n", Join(still_to_change, "\n  ")));
  if (outcome.ok() && !plan.held_back.empty())
    Fail(Refused("the rotation is not finished: {}", plan.held_back));
  if (missed > 0) Fail(Refused("{} could not be reached", Counted(missed, "host")));
  return ok ? 0 : 1;
}

Result<int> Change(const Options& options, const Cluster& cluster, const std::string& fingerprint,
                   const std::function<Result<apply::Prepared>()>& prepare, const Context& context,
                   const std::vector<std::string>& still_to_change) {
  const bool saved = !fingerprint.empty();
  for (bool first = true;; first = false) {
    TRY_ASSIGN(apply::Prepared prepared, prepare());
    const Result<size_t> narrowed = Narrow(prepared, options.only);
    if (saved && (!narrowed.ok() || fingerprint != Fingerprint(prepared))) {
      return Refused("the cluster or the file has changed since {} was saved; plan again", options.subject);
    }
    TRY(narrowed);
    if (options.stage) prepared.plan = plan::OnlyStaging(prepared.plan);
    const model::Plan& plan = prepared.plan;
    ShowPlan(options, plan);
    if (plan.forbidden() || plan.steps.empty()) return Conclude(options, plan, *narrowed, {}, {});
    if (options.plan_only) {
      if (options.json()) PrintJson(plan.ToValue());
      TRY(CheckImpact(options, plan));
      return 0;
    }
    if (prepared.observed.masked())
      return Refused("you log in with an observer's key, which can only plan and read status");
    TRY(CheckImpact(options, plan));
    const bool restores = prepared.observed.restoring.has_value();
    if (!restores) TRY(CheckAllowed(options, plan));
    if (!options.yes && !saved)
      TRY(restores ? ConfirmByName(prepared.desired.name, context)
                   : Confirm("Carry this out? [y/N] ", {"y", "yes"}, context));
    // A restore is made for hosts that are gone, and a backup takes only one.
    const size_t missed = restores || options.command == "backup" ? 0 : *narrowed;
    const Duration started = context.clock().Monotonic();
    const rollout::Outcome outcome = CarryOut(prepared, cluster, context);
    // Machines that were off are up now, and what they need gets a plan of its own.
    if (plan.partial && outcome.ok() && first && !saved) continue;
    const int status =
        Conclude(options, plan, missed, outcome, context.clock().Monotonic() - started, still_to_change);
    if (status == 0 && plan.partial)
      return Refused("only machines were started; {} again for the rest", options.command);
    return status;
  }
}

}  // namespace slipway::cli
