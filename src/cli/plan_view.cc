#include "cli/plan_view.h"

#include "base/text.h"
#include "doc/codec.h"

namespace slipway::cli {
namespace {

using model::Impact;

constexpr size_t kHostsNamed = 8;
constexpr std::string_view kIndent = "             ";

struct Group {
  const model::Step* step;
  std::vector<std::string> hosts;
};

// Of a first installation, each host's own list of what it lacks says nothing.
bool ShowsDetails(const model::Plan& plan, const model::Step& step) {
  return plan.basis ||
         (step.action != model::Action::kSendArtifacts && step.action != model::Action::kIssueCertificates);
}

std::vector<Group> GroupSteps(const model::Plan& plan) {
  std::vector<Group> groups;
  std::map<std::string, size_t> places;
  for (const model::Step& step : plan.steps) {
    const std::string key =
        Join({step.Title(), step.reason, ShowsDetails(plan, step) ? Join(step.details, "\n") : ""}, "\n");
    const auto [place, fresh] = places.emplace(key, groups.size());
    if (fresh) groups.push_back({&step});
    if (step.host) groups[place->second].hosts.push_back(*step.host);
  }
  return groups;
}

std::string NameHosts(std::vector<std::string> hosts) {
  if (hosts.empty()) return "";
  const size_t count = hosts.size();
  if (count <= kHostsNamed) return " on " + Join(hosts, ", ");
  hosts.resize(kHostsNamed - 1);
  return fmt::format(" on {} and {} more", Join(hosts, ", "), count - hosts.size());
}

Colour ColourOf(Impact impact) {
  if (impact == Impact::kNone) return Colour::kDim;
  return impact <= Impact::kLive     ? Colour::kGreen
         : impact <= Impact::kReboot ? Colour::kYellow
                                     : Colour::kRed;
}

std::string Summary(const model::Plan& plan) {
  if (plan.forbidden())
    return fmt::format("Refused, for {}. Nothing was changed.\n", Counted(plan.steps.size(), "reason"));
  if (plan.steps.empty()) {
    return plan.unreachable.empty() ? "No changes: the cluster is as the file says.\n"
                                    : "No changes on the hosts that answer.\n";
  }
  return fmt::format("{}; the highest impact is {}.\n{}", Counted(plan.steps.size(), "step"),
                     doc::NameOf(plan.impact()),
                     plan.partial ? "The rest can be planned only once these machines run.\n" : "");
}

}  // namespace

std::vector<Passage> DescribePlan(const model::Plan& plan) {
  std::vector<Passage> passages;
  for (const auto& [step, hosts] : GroupSteps(plan)) {
    passages.push_back({fmt::format("  {:<9}  ", doc::NameOf(step->impact)), ColourOf(step->impact)});
    const std::string what =
        step->action == model::Action::kRefuse ? Join(hosts, ", ") : step->Title() + NameHosts(hosts);
    passages.push_back({what + (what.empty() ? "" : ": ") + Hang(step->reason, kIndent) + "\n"});
    if (!ShowsDetails(plan, *step)) continue;
    for (const std::string& detail : step->details)
      passages.push_back({fmt::format("{}  {}\n", kIndent, detail), Colour::kDim});
  }
  if (!passages.empty()) passages.push_back({"\n"});
  for (const std::string& warning : plan.warnings)
    passages.push_back({"warning: " + warning + "\n", Colour::kYellow});
  for (const auto& [host, problem] : plan.unreachable) {
    passages.push_back(
        {fmt::format("unreachable, and left as it is: {}: {}\n", host, Hang(problem, "  ")), Colour::kRed});
  }
  passages.push_back({Summary(plan)});
  return passages;
}

}  // namespace slipway::cli
