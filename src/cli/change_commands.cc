// plan, apply, replace, rotate and destroy.
#include <unistd.h>

#include <array>
#include <functional>

#include "apply/apply.h"
#include "base/files.h"
#include "base/text.h"
#include "cli/cluster.h"
#include "cli/commands.h"
#include "cli/folding.h"
#include "cli/plan_markdown.h"
#include "cli/plan_view.h"
#include "cli/progress_view.h"
#include "cli/saved_plan.h"
#include "doc/codec.h"
#include "observe/desire.h"
#include "plan/only.h"
#include "plan/plan.h"
#include "plan/rotation.h"
#include "render/layout.h"
#include "spec/suggest.h"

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

// Cuts the plan down to what is named, and counts the unreachable hosts that this is about.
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

std::string HowToGoOn(const Options& options) {
  if (options.command == "replace") {
    return fmt::format("Run `slipway replace {}` again, or `slipway apply` to bring the host back as it is.",
                       options.subject);
  }
  if (options.command == "rotate")
    return fmt::format("Running `slipway rotate {}` again goes on from here.",
                       Trim(options.subject + " " + options.ca));
  return fmt::format("Running `slipway {}{}` again goes on from here.", options.command,
                     options.only.empty() ? "" : " --only " + Join(options.only, ","));
}

// Whoever had root on the hosts may know these too, and Slipway cannot replace them.
std::vector<std::string> OutsideSecrets(const spec::Spec& spec) {
  std::vector<std::string> secrets = spec.secrets();
  secrets.insert(secrets.end(),
                 {"what the cluster's Secrets hold: they have a new encryption key, and the same content",
                  "the hosts' SSH host keys, and any login that `access` does not name"});
  if (spec.Get(spec::kNetworkEncryption) == "wireguard")
    secrets.emplace_back(
        "each node's WireGuard key: remove /var/lib/slipway/wireguard.key and restart slipway-network");
  return secrets;
}

// Says how it ended, and gives the exit status. `missed` counts the hosts that it was for and did not reach.
int Conclude(const Options& options, const model::Plan& plan, size_t missed, const rollout::Outcome& outcome,
             Duration took, const std::vector<std::string>& still_to_change = {}) {
  const bool finished = outcome.ok() && !plan.forbidden() && plan.held_back.empty();
  const bool ok = finished && missed == 0;
  if (options.json()) {
    doc::Value result = plan.ToValue();
    result.Set("ok", ok);
    result.Set("failures", doc::Array());
    for (const auto& [step, error] : outcome.failures) {
      result.Member("failures").Append(doc::Object({{"id", step.id}, {"error", error.message}}));
    }
    if (finished && !still_to_change.empty()) result.Set("stillToChange", still_to_change);
    PrintJson(result);
  }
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

// Plans, shows, asks and carries out. With a fingerprint, it does that plan or nothing, and does not ask.
Result<int> Change(const Options& options, const Cluster& cluster, const std::string& fingerprint,
                   const std::function<Result<apply::Prepared>()>& prepare, const Context& context,
                   const std::vector<std::string>& still_to_change = {}) {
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
    if (prepared.observed.masked())
      return Refused("you log in with an observer's key, which can only plan and read status");
    TRY(CheckImpact(options, plan));
    TRY(CheckAllowed(options, plan));
    if (!options.yes && !saved) TRY(Confirm("Carry this out? [y/N] ", {"y", "yes"}, context));
    const Duration started = context.clock().Monotonic();
    const rollout::Outcome outcome = CarryOut(prepared, cluster, context);
    // Machines that were off are up now, and what they need gets a plan of its own.
    if (plan.partial && outcome.ok() && first && !saved) continue;
    const int status =
        Conclude(options, plan, *narrowed, outcome, context.clock().Monotonic() - started, still_to_change);
    if (status == 0 && plan.partial)
      return Refused("only machines were started; {} again for the rest", options.command);
    return status;
  }
}

Status CheckListed(const spec::Spec& spec, const std::string& host) {
  std::vector<std::string> names;
  for (const auto& entry : render::ListedHosts(spec)) names.push_back(entry.first);
  if (Contains(names, host)) return {};
  const auto closest = spec::Closest(host, names);
  return NotFound(
      "{} has no host named '{}'\nhint: {}", spec.file_name(), host,
      closest ? fmt::format("did you mean '{}'?", *closest) : "it has " + NameSome(names, kFewHosts));
}

}  // namespace

Result<int> Plan(const Options& options, const Context& context) {
  TRY_ASSIGN(const spec::Spec spec, LoadSpec(options.file));
  const Cluster cluster(spec);
  TRY_ASSIGN(apply::Prepared prepared, options.from.empty() ? apply::Prepare(spec, cluster.world(), context)
                                                            : CompareFiles(options.from, spec, context));
  TRY_ASSIGN(const size_t missed, Narrow(prepared, options.only));
  const model::Plan& plan = prepared.plan;
  if (options.json()) {
    PrintJson(plan.ToValue());
  } else if (options.output == "markdown") {
    Print(PlanAsMarkdown(plan));
  } else {
    ShowPlan(options, plan);
  }
  if (plan.forbidden()) return 1;
  TRY(CheckImpact(options, plan));
  if (!options.out.empty()) TRY(SavePlan(options.out, prepared, options.only));
  if (missed > 0) return Refused("{} could not be reached", Counted(missed, "host"));
  return options.detailed_exitcode && !plan.steps.empty() ? 2 : 0;
}

Result<int> Apply(const Options& options, const Context& context) {
  TRY_ASSIGN(const spec::Spec spec, LoadSpec(options.file));
  Options chosen = options;
  SavedPlan saved;
  if (!options.subject.empty()) {
    TRY_ASSIGN(saved, ReadSavedPlan(options.subject));
    chosen.only = saved.only;
  }
  const Cluster cluster(spec);
  const auto prepare = [&] { return apply::Prepare(spec, cluster.world(), context); };
  return Change(chosen, cluster, saved.fingerprint, prepare, context);
}

Result<int> Replace(const Options& options, const Context& context) {
  TRY_ASSIGN(const spec::Spec spec, LoadSpec(options.file));
  TRY(CheckListed(spec, options.subject));
  const Cluster cluster(spec);
  const auto prepare = [&] { return apply::PrepareReplace(spec, options.subject, cluster.world(), context); };
  return Change(options, cluster, "", prepare, context);
}

Result<int> Rotate(const Options& options, const Context& context) {
  TRY_ASSIGN(const model::Rotation asked, plan::RotationNamed(options.subject, options.ca));
  TRY_ASSIGN(const spec::Spec spec, LoadSpec(options.file));
  const Cluster cluster(spec);
  const auto prepare = [&] {
    return apply::PrepareRotation(spec, asked, options.drop_old, cluster.world(), context);
  };
  if (!options.plan_only)
    return Change(options, cluster, "", prepare, context,
                  asked.identities ? OutsideSecrets(spec) : std::vector<std::string>());
  TRY_ASSIGN(const apply::Prepared prepared, prepare());
  options.json() ? PrintJson(prepared.plan.ToValue()) : ShowPlan(options, prepared.plan);
  if (prepared.plan.forbidden()) return 1;
  TRY(CheckImpact(options, prepared.plan));
  return 0;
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
  if (plan.forbidden() || plan.steps.empty()) return Conclude(options, plan, plan.unreachable.size(), {}, {});
  const std::string name = spec.Get(spec::kName);
  if (!options.yes)
    TRY(Confirm(fmt::format("This cannot be undone. To go on, type the cluster's name ({}): ", name), {name},
                context));
  const Duration started = context.clock().Monotonic();
  const rollout::Outcome outcome = CarryOut(prepared, cluster, context);
  return Conclude(options, plan, plan.unreachable.size(), outcome, context.clock().Monotonic() - started);
}

}  // namespace slipway::cli
