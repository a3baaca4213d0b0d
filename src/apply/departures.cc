// Steps that stop a host's part in the control plane, strike it from the record and clean it.
#include "apply/effects.h"
#include "base/text.h"

namespace slipway::apply {
namespace {

// An API server first finishes its requests.
constexpr Duration kStopTimeout = 10min;
constexpr Duration kMembershipTimeout = 2min;
constexpr Duration kCleanTimeout = 10min;
constexpr Duration kLastLookTimeout = 15s;

Status StopItems(Run& run, const model::Step& step, const Context& context) {
  if (step.items.empty()) return {};
  TRY(run.fleet.Call(*step.host, model::Stop{run.stamp(), step.items}, context, kStopTimeout));
  return {};
}

// Looks before it acts, so it can be repeated from anywhere.
Status RemoveMember(Run& run, const model::Step& step, const Context& context) {
  const std::string& name = *step.host;
  TRY_ASSIGN(Witness witness, FindWitness(run, name, context));
  const model::EtcdView& view = witness.view;
  const model::EtcdMember* member = view.MemberAt(run.HostNamed(name));
  if (member == nullptr) return StopItems(run, step, context);

  const std::vector<std::string> healthy = OtherHealthyVoters(run, view, name, context);
  const auto voters =
      static_cast<size_t>(std::ranges::count(view.members, false, &model::EtcdMember::learner));
  const size_t remaining = voters - (member->learner ? 0 : 1);
  if (healthy.size() < model::MajorityOf(remaining)) {
    return Unavailable("only {} of the {} that would remain are healthy, and a quorum is {}", healthy.size(),
                       Counted(remaining, "voter"), model::MajorityOf(remaining));
  }
  // Those that stay come first. A leader that cannot be asked is replaced by an election.
  if (view.leader_id == member->id && !step.items.empty()) {
    TRY(clients::Etcd(run.fleet, name).MoveLeader(view.MemberAt(run.HostNamed(healthy[0]))->id, context));
    run.progress.Note(step, "handed etcd's leadership to " + healthy[0]);
  }
  // A member that is stopped sends its clients elsewhere, while one that is removed fails their requests. But
  // one of two is needed to vote for its own removal.
  const bool spare = healthy.size() >= model::MajorityOf(voters);
  if (spare) TRY(StopItems(run, step, context));
  TRY(run.CheckNotOvertaken(context));
  TRY(witness.etcd.Remove(member->id, context));
  return spare ? Status() : StopItems(run, step, context);
}

Status RemoveStrayLearner(Run& run, const std::string& id, const Context& context) {
  TRY_ASSIGN(Witness witness, FindWitness(run, "", context));
  const auto found = std::ranges::find(witness.view.members, id, &model::EtcdMember::id);
  if (found == witness.view.members.end()) return {};
  if (found->started) return Refused("that member has begun to run since the plan was made; plan again");
  return witness.etcd.Remove(id, context);
}

}  // namespace

Status StopComponents(Run& run, const model::Step& step, const Context& context) {
  return Disrupt(run, step, step.items.back(), context, [&] { return StopItems(run, step, context); });
}

Status LeaveEtcd(Run& run, const model::Step& step, const Context& context) {
  return Disrupt(run, step, model::kEtcd, context, [&] {
    return run.Retry(step, kMembershipTimeout, context, [&] {
      return step.host ? RemoveMember(run, step, context) : RemoveStrayLearner(run, *step.target, context);
    });
  });
}

Status Retire(Run& run, const model::Step& step, const Context& context) {
  return run.Amend(step, context, [&](model::Record& record) {
    model::RecordedHost& host = record.hosts.at(*step.host);
    host.retired = true;
    host.leaves.clear();
    if (!host.identity.empty()) record.revoked_identities.push_back(host.identity);
  });
}

Status CleanHost(Run& run, const model::Step& step, const Context& context) {
  TRY_ASSIGN(rollout::Writer* const writer, run.Lock(step, context));
  TRY(CheckKeysAreElsewhere(run, *step.host, context));
  TRY_ASSIGN(const model::Deadline deadline, writer->HeldUntil(*step.host, context));
  const model::Reset request{
      .cluster_id = run.stamp().cluster_id, .host = *step.host, .keep_etcd_data = true, .deadline = deadline};
  TRY(run.fleet.Call(*step.host, request, context, kCleanTimeout));
  // Its agent has removed its own program.
  run.fleet.Close(*step.host);
  return {};
}

Status DeleteMachine(Run& run, const model::Step& step, const Context& context) {
  TRY(run.Lock(step, context));
  TRY(CheckKeysAreElsewhere(run, *step.host, context));
  // Neither a cloud nor etcd refuses a run that was overtaken.
  TRY(run.CheckNotOvertaken(context));
  // The session would hang, and not break, once its machine is gone.
  run.fleet.Close(*step.host);
  return run.world.provider.Delete(*step.host, context.WithTimeout(kCleanTimeout));
}

Status Forget(Run& run, const model::Step& step, const Context& context) {
  // A host that booted before it was cleaned has registered again. With the API down, that is not worth
  // waiting for.
  TRY(run.Lock(step, context));
  if (run.HostNamed(*step.host).is_node())
    std::ignore = run.api().Delete(clients::NodePath(*step.host), context.WithTimeout(kLastLookTimeout));
  return run.Amend(step, context, [&](model::Record& record) { record.hosts.erase(*step.host); });
}

}  // namespace slipway::apply
