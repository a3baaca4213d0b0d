#include "cli/plan_outline.h"

#include <set>

#include "base/text.h"
#include "cli/folding.h"
#include "cli/terminal.h"
#include "doc/codec.h"

namespace slipway::cli {
namespace {

using model::Action;
using model::Impact;
using model::Step;

struct Limits {
  size_t variants;  // Of one step.
  size_t lines;     // Of one diff.
};
// Each is tried in turn, until the outline has no more than kLinesWanted.
constexpr std::array<Limits, 4> kLimits{{{6, 30}, {3, 12}, {2, 6}, {1, 3}}};
constexpr size_t kLinesWanted = 80;
constexpr size_t kProblemVariants = 6;  // Refusals, warnings, and causes of silence.
constexpr size_t kHostsNamed = 5;
constexpr size_t kReasonBytes = 600;
constexpr size_t kLineBytes = 200;

// A step as one section shows it, or a note about a host.
struct Item {
  Impact impact = Impact::kNone;
  std::string title;
  std::string host;
  std::string reason;
  std::vector<std::string> lines;
};

struct Group {
  const Item* first;
  std::vector<std::string> hosts;
  bool alike = true;  // Not merely similar.
};

// The items of one section, grouped.
struct Groups {
  std::vector<Group> groups;
  bool many = false;  // They concern so many hosts that they are folded.
};

std::vector<std::string> OwnWords(const model::Plan& plan, const std::string& name) {
  std::vector<std::string> words{name};
  const auto found = plan.record.hosts.find(name);
  if (found == plan.record.hosts.end()) return words;
  for (const IpRange& range : found->second.host.pod_ranges) words.push_back(range.ToString());
  for (const IpAddress& address : found->second.host.addresses) words.push_back(address.ToString());
  return words;
}

Groups GroupItems(const model::Plan& plan, const std::vector<Item>& items) {
  std::set<std::string_view> hosts;
  for (const Item& item : items) {
    // `--only HOST` may have to create all the new machines, and must still show that host in full.
    if (!item.host.empty() && item.title != doc::NameOf(Action::kCreateMachine)) hosts.insert(item.host);
  }
  Groups result{.many = hosts.size() > kFewHosts};
  std::map<std::tuple<Impact, std::string, bool, std::string, std::string>, size_t> places;
  for (const Item& item : items) {
    std::string reason = item.reason;
    std::string lines = Join(item.lines, "\n");
    // A number in a diff is what the user asked for, so only the host's own are overlooked there.
    if (result.many && !item.host.empty()) {
      const std::vector<std::string> words = OwnWords(plan, item.host);
      reason = WithoutNumbers(WithoutWords(reason, words));
      lines = WithoutWords(lines, words);
    }
    const auto [place, fresh] =
        places.emplace(std::tuple(item.impact, item.title, item.host.empty(), reason, lines), places.size());
    if (fresh) result.groups.push_back({&item});
    Group& group = result.groups[place->second];
    if (!item.host.empty()) group.hosts.push_back(item.host);
    group.alike &= item.reason == group.first->reason && item.lines == group.first->lines;
  }
  return result;
}

// Turns groups into entries, and remembers whether it has left anything out.
class Folder {
 public:
  explicit Folder(Limits limits) : limits_(limits) {}
  bool folded() const { return folded_; }

  std::vector<Entry> Fold(const Groups& section) {
    std::map<std::pair<Impact, std::string>, std::vector<const Group*>> variants;
    for (const Group& group : section.groups) {
      if (section.many && !group.hosts.empty()) variants[KindOf(group)].push_back(&group);
    }
    std::vector<Entry> entries;
    for (const Group& group : section.groups) {
      if (!section.many || group.hosts.empty()) {
        entries.push_back(Show(group, section.many));
      } else if (auto found = variants.extract(KindOf(group))) {
        ShowCommonest(std::move(found.mapped()), entries);
      }
    }
    return entries;
  }

 private:
  static std::pair<Impact, std::string> KindOf(const Group& group) {
    return {group.first->impact, group.first->title};
  }

  std::string Noting(const std::string& whole, std::string shown) {
    folded_ |= shown != whole;
    return shown;
  }

  std::string Name(const std::vector<std::string>& hosts, bool many) {
    return OneLine(Noting(Join(hosts, ", "), NameSome(hosts, many ? kHostsNamed : kFewHosts)));
  }

  Entry Show(const Group& group, bool many) {
    const Item& item = *group.first;
    std::string reason = Noting(item.reason, FoldLists(item.reason));
    if (many) reason = Noting(reason, Shorten(reason, kReasonBytes));
    std::vector<std::string> sentences = Lines(reason);
    for (std::string& sentence : sentences) sentence = OneLine(sentence);
    Entry entry{item.impact, OneLine(item.title), Name(group.hosts, many), Join(sentences, "\n")};
    if (!group.alike) {
      folded_ = true;
      entry.reason += fmt::format("{}(as on {}; the others are similar)", entry.reason.empty() ? "" : " ",
                                  OneLine(item.host));
    }
    const size_t count = many && item.lines.size() > limits_.lines + 1 ? limits_.lines : item.lines.size();
    for (size_t i = 0; i < count; ++i) {
      const std::string& line = item.lines[i];
      entry.lines.push_back(OneLine(many ? Noting(line, Shorten(line, kLineBytes)) : line));
    }
    if (count < item.lines.size()) {
      folded_ = true;
      entry.lines.push_back(fmt::format("and {} more lines", item.lines.size() - count));
    }
    return entry;
  }

  void ShowCommonest(std::vector<const Group*> groups, std::vector<Entry>& entries) {
    const Item& item = *groups[0]->first;
    const size_t most = item.title.empty() ? kProblemVariants : limits_.variants;
    const size_t count = groups.size() > most + 1 ? most : groups.size();
    if (count < groups.size())
      std::ranges::stable_sort(groups, std::greater(),
                               [](const Group* group) { return group->hosts.size(); });
    for (size_t i = 0; i < count; ++i) entries.push_back(Show(*groups[i], true));
    if (count == groups.size()) return;
    folded_ = true;
    std::vector<std::string> hosts;
    std::set<std::string_view> seen;
    for (size_t i = count; i < groups.size(); ++i) {
      for (const std::string& host : groups[i]->hosts) {
        if (seen.insert(host).second) hosts.push_back(host);
      }
    }
    entries.push_back({item.impact, OneLine(item.title), Name(hosts, true),
                       fmt::format("{} other cases, which are not shown", groups.size() - count)});
  }

  Limits limits_;
  bool folded_ = false;
};

// The steps that nothing in the file asks for: the mending of drift, and what only goes with that.
std::set<std::string_view> OnlyForDrift(const model::Plan& plan) {
  std::set<std::string_view> ids;
  std::map<std::string_view, const Step*> menders;
  for (const Step& step : plan.steps) {
    const bool mends = !step.drift.empty() && step.details.empty() && step.settings.empty();
    const bool follows = step.impact == Impact::kNone && std::ranges::any_of(step.after, [&](const auto& id) {
                           return menders.contains(id) && menders.at(id)->host == step.host &&
                                  menders.at(id)->target == step.target;
                         });
    if (mends) menders[step.id] = &step;
    if (mends || follows) ids.insert(step.id);
  }
  const auto requested = [&](const Step& step) {
    return step.impact != Impact::kNone && !ids.contains(step.id);
  };
  if (ids.empty() || std::ranges::any_of(plan.steps, requested)) return ids;
  for (const Step& step : plan.steps) ids.insert(step.id);
  return ids;
}

std::vector<std::string> DetailsOf(const model::Plan& plan, const Step& step) {
  // Of a first installation, each host's own list of what it lacks says nothing.
  if (!plan.basis && (step.action == Action::kSendArtifacts || step.action == Action::kIssueCertificates))
    return {};
  if (step.action == Action::kDeleteMachines && step.details.size() > kFewHosts)
    return {NameSome(step.details, kFewHosts)};
  return step.details;
}

// The planner starts a warning about a host with its name.
Item WarningItem(const std::string& warning) {
  const size_t colon = warning.find(": ");
  if (colon == std::string::npos || warning.find(' ') < colon) return {.reason = warning};
  return {.host = warning.substr(0, colon), .reason = warning.substr(colon + 2)};
}

struct Items {
  std::vector<Item> changes;
  std::map<model::Stage, std::vector<Item>> stages;
  std::vector<Item> drift;
  std::vector<Item> deferred;
  std::vector<Item> warnings;
  std::vector<Item> unreachable;
};

Items ListItems(const model::Plan& plan) {
  Items items;
  const std::set<std::string_view> for_drift = OnlyForDrift(plan);
  for (const Step& step : plan.steps) {
    Item item{step.impact, step.action == Action::kRefuse ? "" : step.Title(), step.host.value_or(""),
              step.reason};
    const bool requested = !for_drift.contains(step.id);
    if (requested) {
      std::vector<Item>& changes = step.stage ? items.stages[*step.stage] : items.changes;
      changes.push_back(item);
      changes.back().lines = DetailsOf(plan, step);
      if (step.drift.empty()) continue;
      item.reason = "the change above also mends this";
    }
    for (const std::string& line : step.drift) item.lines.push_back("drift: " + line);
    items.drift.push_back(std::move(item));
  }
  for (const Step& step : plan.deferred)
    items.deferred.push_back({step.impact, step.Title(), step.host.value_or("")});
  for (const std::string& warning : plan.warnings) items.warnings.push_back(WarningItem(warning));
  for (const auto& [host, why] : plan.unreachable) items.unreachable.push_back({.host = host, .reason = why});
  return items;
}

std::string CountRestarts(const model::Plan& plan) {
  std::map<std::string, std::set<std::string>> counts;
  size_t total = 0;
  for (const Step& step : plan.steps) {
    if (step.action != Action::kRestart && step.action != Action::kTakeOver) continue;
    for (const std::string& component : step.target ? std::vector{*step.target} : step.items) {
      if (step.action == Action::kTakeOver && component == model::kApiProxy) continue;  // It is new there.
      counts[component].insert(step.host.value_or(""));
      ++total;
    }
  }
  if (total == 0 && plan.impact() >= Impact::kRestart) return "";
  if (total == 0) {
    return std::ranges::count(plan.steps, Action::kUpdateAddon, &Step::action) == 0
               ? "Nothing restarts."
               : "Nothing on the hosts restarts, but an add-on that changes may replace its pods.";
  }
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [component, hosts] : counts)
    parts.push_back(fmt::format("{} on {}", OneLine(component), Counted(hosts.size(), "host")));
  return fmt::format("{}: {}.", Counted(total, "restart"), Join(parts, ", "));
}

std::string DescribeCost(const model::MonthlyCost& cost) {
  const double change = cost.after - cost.before;
  return fmt::format("Monthly cost, without tax and extra traffic: {:.2f} {} ({}).", cost.after,
                     OneLine(cost.currency),
                     std::abs(change) < 0.005 ? "unchanged" : fmt::format("{:+.2f}", change));
}

std::vector<std::string> Summarise(const model::Plan& plan) {
  if (plan.forbidden())
    return {fmt::format("Refused, for {}. Nothing was changed.", Counted(plan.steps.size(), "reason"))};
  std::vector<std::string> summary;
  if (!plan.steps.empty()) {
    summary.push_back(fmt::format("{}; the highest impact is {}.", Counted(plan.steps.size(), "step"),
                                  doc::NameOf(plan.impact())));
    summary.push_back(plan.partial ? "The rest can be planned only once these machines run."
                                   : CountRestarts(plan));
    std::erase(summary, "");
  } else if (!plan.deferred.empty()) {
    summary.emplace_back("Nothing can be done within the selection.");
  } else {
    summary.emplace_back(plan.unreachable.empty() ? "No changes: the cluster is as the file says."
                                                  : "No changes on the hosts that answer.");
  }
  if (plan.cost) summary.push_back(DescribeCost(*plan.cost));
  if (!plan.deferred.empty())
    summary.push_back(Counted(plan.deferred.size(), "step") + " deferred to a later apply.");
  return summary;
}

std::vector<std::string> AsNotes(const std::vector<Entry>& entries) {
  std::vector<std::string> notes;
  notes.reserve(entries.size());
  for (const Entry& entry : entries)
    notes.push_back(entry.hosts + (entry.hosts.empty() ? "" : ": ") + entry.reason);
  return notes;
}

size_t CountLines(const Outline& outline) {
  size_t lines = outline.warnings.size() + outline.unreachable.size() + outline.summary.size();
  for (const Section& section : outline.sections) {
    lines += 2;
    for (const Entry& entry : section.entries) lines += 1 + entry.lines.size();
  }
  return lines;
}

}  // namespace

Outline OutlinePlan(const model::Plan& plan) {
  const Items items = ListItems(plan);
  std::vector<std::pair<std::string, Groups>> sections{
      {plan.forbidden() ? "Refusals" : "Changes", GroupItems(plan, items.changes)},
      {"Drift", GroupItems(plan, items.drift)},
      {"Deferred", GroupItems(plan, items.deferred)}};
  for (const auto& [stage, steps] : items.stages)
    sections.emplace_back(fmt::format("Stage `{}`", doc::NameOf(stage)), GroupItems(plan, steps));
  const Groups warnings = GroupItems(plan, items.warnings);
  const Groups unreachable = GroupItems(plan, items.unreachable);
  Outline outline;
  for (const Limits limits : kLimits) {
    Folder folder(limits);
    outline = {.warnings = AsNotes(folder.Fold(warnings)),
               .unreachable = AsNotes(folder.Fold(unreachable)),
               .summary = Summarise(plan)};
    for (const auto& [heading, groups] : sections) {
      if (!groups.groups.empty()) outline.sections.push_back({heading, folder.Fold(groups)});
    }
    outline.folded = folder.folded();
    if (CountLines(outline) <= kLinesWanted) break;
  }
  return outline;
}

}  // namespace slipway::cli
