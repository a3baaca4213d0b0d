// Compares etcd's member list with what is on each member's disk.
#include "base/text.h"
#include "plan/departures.h"
#include "plan/draft.h"
#include "plan/refusals.h"

namespace slipway::plan {
namespace {

using model::Action;
using model::Impact;

enum class Standing {
  kMember,    // Its data is that of a voter, or nothing says otherwise.
  kFounder,   // It has never run, and the cluster holds nothing yet.
  kSeed,      // A restore makes it the first member of a new etcd.
  kOutsider,  // It must join.
};

Standing StandingOf(const Draft& draft, const model::Host& host) {
  const std::optional<model::EtcdData>& data = draft.ReportOf(host.name).etcd_data;
  const std::optional<model::EtcdView>& etcd = draft.observed.etcd;
  const model::EtcdMember* listed = etcd ? etcd->MemberAt(host) : nullptr;
  if (const auto& restore = draft.plan.record.restore)
    return restore->seed == host.name ? Standing::kSeed : Standing::kOutsider;
  if (data) {
    // A log that we cannot read is no reason to doubt a member that works.
    if (data->member_id.empty() && draft.ReportOf(host.name).Healthy(model::kEtcd)) return Standing::kMember;
    const std::string& ours = draft.plan.record.etcd_cluster_id;
    if (!etcd) return ours.empty() || data->cluster_id == ours ? Standing::kMember : Standing::kOutsider;
    const bool voter = listed != nullptr && !listed->learner && listed->id == data->member_id;
    return voter && data->cluster_id == etcd->cluster_id ? Standing::kMember : Standing::kOutsider;
  }
  const bool never_ran = !etcd || (listed != nullptr && !listed->started && !listed->learner);
  const bool founder = PhaseOf(draft.observed) == model::Phase::kFounding &&
                       Contains(draft.plan.record.etcd_founders, host.name);
  return founder && never_ran ? Standing::kFounder : Standing::kOutsider;
}

std::string WhyJoin(const Draft& draft, const model::Host& host) {
  const std::optional<model::EtcdData>& data = draft.ReportOf(host.name).etcd_data;
  const model::EtcdMember* listed = draft.observed.etcd ? draft.observed.etcd->MemberAt(host) : nullptr;
  if (listed != nullptr && listed->learner) return "it is a learner, and has not been given its vote";
  if (data) return "its data is not that of a current member, and will be moved aside";
  return listed != nullptr ? "it is listed as a member and has no data, so it joins anew"
                           : "it is not a member yet";
}

// No member is healthy before a majority runs, so each is only started, and all are then awaited.
Ids StartMembers(Draft& draft, const std::map<Standing, std::vector<const model::DesiredHost*>>& hosts) {
  std::vector<model::Step> waits;
  Ids started;
  for (const auto& [standing, members] : hosts) {
    if (standing == Standing::kOutsider) continue;
    for (const model::DesiredHost* host : members) {
      const std::string& name = host->host.name;
      if (standing == Standing::kMember && draft.ReportOf(name).Healthy(model::kEtcd)) {
        PlanComponent(draft, *host, model::kEtcd, {});
        continue;
      }
      model::Step step = *ComponentStep(draft, *host, *host->Find(model::kEtcd));
      step.after = draft.prepared[name] + draft.brought_up[name][model::kBase];
      model::Step wait{.action = Action::kAwait,
                       .host = name,
                       .target = step.target,
                       .reason = step.reason,
                       .after = step.after};
      if (standing == Standing::kFounder) {
        step.action = Action::kFormEtcd;
        step.impact = Impact::kLive;
        step.reason = "it is one of the first members";
      }
      if (step.action != Action::kAwait) {
        step.wait = false;
        started.push_back(draft.plan.Add(step));
        wait.reason = "it is healthy only once a majority runs";
      }
      waits.push_back(std::move(wait));
    }
  }
  Ids awaited;
  for (model::Step& wait : waits) {
    wait.after = wait.after + started;
    awaited.push_back(draft.plan.Add(wait));
  }
  return awaited;
}

// An apply that was overtaken may have added one for a host that has left since.
void PlanStrayLearners(Draft& draft) {
  if (!draft.observed.etcd || !draft.observed.record) return;
  for (const model::EtcdMember& member : draft.observed.etcd->members) {
    const auto is_its_host = [&](const auto& entry) {
      return draft.observed.etcd->MemberAt(entry.second.host) == &member;
    };
    if (!member.learner || member.started || std::ranges::any_of(draft.desired.hosts, is_its_host) ||
        std::ranges::any_of(draft.observed.record->hosts, is_its_host))
      continue;
    draft.etcd_ready = {
        draft.plan.Add({.action = Action::kLeaveEtcd,
                        .target = member.id,
                        .impact = Impact::kLive,
                        .reason = fmt::format(
                            "the learner at {} is no host's, has never run, and keeps any other from joining",
                            member.peer_url),
                        .after = draft.recorded + draft.etcd_ready})};
  }
}

Ids MarkFounded(Draft& draft, std::string reason) {
  return {draft.plan.Add({.action = Action::kMarkFounded,
                          .impact = Impact::kLive,
                          .reason = std::move(reason),
                          .after = draft.recorded + draft.etcd_ready})};
}

Ids RestoreSeed(Draft& draft, const std::string& name) {
  draft.etcd_ready = {
      draft.plan.Add({.action = Action::kRestoreEtcd,
                      .host = name,
                      .impact = Impact::kLive,
                      .reason = "the snapshot becomes a new etcd, whose revision is far ahead and "
                                "marked as compacted, so that every watcher starts afresh",
                      .after = draft.prepared[name] + draft.brought_up[name][model::kBase]})};
  return MarkFounded(draft, "from here on this etcd is the cluster's");
}

// With no room for writes, nothing else that is down can be expected to recover first.
std::vector<model::Step> RelieveFullEtcd(Draft& draft) {
  const model::EtcdView& etcd = *draft.observed.etcd;
  if (draft.desired.etcd_quota < etcd.size + etcd.size / 10) {
    draft.plan.warnings.emplace_back(
        "etcd is full and takes no writes. Run `slipway etcd recover-space`, or raise "
        "etcd.quotaBackendBytes");
    return {};
  }
  draft.plan.mends_etcd = true;
  std::vector<model::Step> later = draft.restarts;
  std::erase_if(later, [](const model::Step& step) { return step.target == model::kEtcd; });
  std::erase_if(draft.restarts, [](const model::Step& step) { return step.target != model::kEtcd; });
  const size_t before = draft.plan.steps.size();
  std::vector<model::Step> refusals = PlanRestarts(draft);
  draft.restarts = std::move(later);
  if (draft.plan.steps.size() > before) draft.etcd_ready = {draft.plan.steps.back().id};
  draft.etcd_ready = {
      draft.plan.Add({.action = Action::kDisarmEtcd,
                      .impact = Impact::kLive,
                      .reason = "etcd ran out of space and now has room, so it may take writes again",
                      .after = draft.recorded + draft.etcd_ready})};
  return refusals;
}

}  // namespace

std::vector<model::Step> PlanEtcd(Draft& draft) {
  std::map<Standing, std::vector<const model::DesiredHost*>> hosts;
  for (const model::DesiredHost* host : draft.hosts) {
    if (host->host.Has(model::Role::kEtcd)) hosts[StandingOf(draft, host->host)].push_back(host);
  }
  std::vector<const model::DesiredHost*>& outsiders = hosts[Standing::kOutsider];

  const std::optional<model::Restore>& restore = draft.plan.record.restore;
  const bool seeds = restore && !draft.desired.external_etcd;
  if (seeds && hosts[Standing::kSeed].empty()) {
    return {Refusal(restore->seed,
                    "a restore has left its snapshot on this host, which is not there. Bring it "
                    "back, or run `slipway restore` again")};
  }
  if (!draft.observed.etcd && draft.observed.record && !draft.desired.external_etcd && !restore) {
    const auto voters =
        static_cast<size_t>(std::ranges::count_if(draft.observed.record->hosts, [](const auto& entry) {
          return entry.second.host.Has(model::Role::kEtcd) && !entry.second.retired;
        }));
    const size_t able = hosts[Standing::kMember].size() + hosts[Standing::kFounder].size();
    // The record lists a host before it has joined, so a lone founder among new hosts may well be a majority.
    // It is not if it runs and has no quorum all the same.
    const bool all_run = hosts[Standing::kFounder].empty() &&
                         std::ranges::all_of(hosts[Standing::kMember], [&](const model::DesiredHost* host) {
                           const model::ComponentReport* found =
                               draft.ReportOf(host->host.name).Find(model::kEtcd);
                           return found != nullptr && found->running && !found->healthy();
                         });
    const size_t founders = draft.observed.record->etcd_founders.size();
    if (able < model::MajorityOf(all_run ? voters : std::min(voters, founders))) {
      return {Refusal({}, fmt::format(
                              "etcd has no quorum, and only {} of its {} answer and have their data. Bring "
                              "back the others: starting empty members would lose everything that it holds",
                              able, Counted(voters, "host"))),
              Refusal({}, HowToRecover(draft.observed))};
    }
  }
  draft.etcd_ready = seeds ? RestoreSeed(draft, restore->seed) : StartMembers(draft, hosts);
  PlanDeadMembers(draft);
  if (!restore) PlanStrayLearners(draft);

  // etcd takes one learner at a time, so the one that it has goes first.
  std::ranges::stable_partition(outsiders, [&](const model::DesiredHost* host) {
    const model::EtcdMember* listed =
        draft.observed.etcd ? draft.observed.etcd->MemberAt(host->host) : nullptr;
    return listed != nullptr && listed->learner;
  });
  for (const model::DesiredHost* host : outsiders) {
    const std::string& name = host->host.name;
    draft.etcd_ready = {draft.plan.Add(
        {.action = Action::kJoinEtcd,
         .host = name,
         .impact = Impact::kLive,
         .reason = WhyJoin(draft, host->host),
         .settings = {"pools." + host->host.pool},
         .after = draft.prepared[name] + draft.brought_up[name][model::kBase] + draft.etcd_ready})};
  }

  if (!seeds &&
      (draft.plan.record.stamp.phase == model::Phase::kFounding || draft.plan.record.etcd_cluster_id.empty()))
    draft.etcd_ready =
        MarkFounded(draft, "from here on etcd holds data, and the cluster is never founded again");
  return draft.observed.etcd && draft.observed.etcd->full ? RelieveFullEtcd(draft)
                                                          : std::vector<model::Step>();
}

}  // namespace slipway::plan
