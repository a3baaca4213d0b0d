// Steps that change who is in etcd. Each looks before it acts, so a lost reply only means looking again.
#include "clients/etcd.h"

#include "apply/effects.h"
#include "base/text.h"
#include "observe/observe.h"

namespace slipway::apply {
namespace {

using model::EtcdMember;

constexpr Duration kMembershipTimeout = 2min;
// A learner is first sent the whole database.
constexpr Duration kCatchUpTimeout = 10min;

}  // namespace

Result<Witness> FindWitness(Run& run, const std::string& except, const Context& context) {
  const std::string ours = run.record().etcd_cluster_id;
  std::vector<std::string> hosts = run.AnsweringOrLeaving(model::Role::kEtcd);
  std::erase(hosts, except);
  std::ranges::stable_partition(hosts, [&](const std::string& name) {
    return run.observed.hosts.at(name).report.Healthy(model::kEtcd);
  });
  std::vector<std::string> problems;
  for (const std::string& host : hosts) {
    clients::Etcd etcd(run.fleet, host);
    const auto view = etcd.View(context);
    if (view.ok() && (ours.empty() || view->cluster_id == ours)) return Witness{etcd, *view};
    problems.push_back(view.ok() ? host + " is a member of another etcd" : view.error().message);
  }
  return Unavailable("etcd has no quorum: {}",
                     problems.empty() ? "it has no other member" : Join(problems, "; "));
}

namespace {

std::string FirstStart(const std::vector<std::string>& peers, std::string_view state,
                       const std::string& token) {
  return fmt::format(
      "ETCD_INITIAL_CLUSTER={}\nETCD_INITIAL_CLUSTER_STATE={}\nETCD_INITIAL_CLUSTER_TOKEN={}\n",
      Join(peers, ","), state, token);
}

bool Serves(const std::optional<model::EtcdData>& data, const EtcdMember& member,
            const model::EtcdView& view) {
  return data && data->member_id == member.id && data->cluster_id == view.cluster_id;
}

// etcd adds no member while a voter is missing, so the dead entries of the hosts that join later go now.
Status DropDeadVoters(Run& run, const model::Step& step, Witness& witness, const Context& context) {
  for (const model::Step& other : run.plan.steps) {
    if (other.action != model::Action::kJoinEtcd || other.host == step.host) continue;
    const EtcdMember* listed = witness.view.MemberAt(run.HostOf(other).host);
    if (listed == nullptr || listed->learner) continue;
    const model::ObservedHost found =
        observe::ObserveHost(run.fleet, *other.host, observe::Depth::kHosts, context);
    if (!found.unknown() && !Serves(found.report.etcd_data, *listed, witness.view)) {
      TRY(witness.etcd.Remove(listed->id, context));
    }
  }
  return {};
}

// Succeeds, with the member list, once the host's entry is one that its disk can serve: its own, or a learner
// that has never run.
Result<model::EtcdView> TakeSeat(Run& run, const model::Step& step, const Context& context) {
  const model::Host& host = run.HostOf(step).host;
  TRY_ASSIGN(Witness witness, FindWitness(run, host.name, context));
  const model::ObservedHost found =
      observe::ObserveHost(run.fleet, host.name, observe::Depth::kHosts, context);
  if (found.unknown()) return Unavailable("{}", found.problem);
  const std::optional<model::EtcdData>& data = found.report.etcd_data;
  const EtcdMember* listed = witness.view.MemberAt(host);
  if (listed != nullptr && Serves(data, *listed, witness.view)) return witness.view;
  if (listed != nullptr && !listed->learner && found.report.Find(model::kEtcd) != nullptr &&
      found.report.Find(model::kEtcd)->running) {
    TRY(OthersFormQuorum(run, host.name, context));
  }
  TRY_ASSIGN(const std::string aside,
             run.fleet.Call(host.name, model::SetEtcdDataAside{run.stamp()}, context, 3min));
  if (!aside.empty()) run.progress.Note(step, "moved the old data to " + aside);
  if (listed != nullptr && listed->learner && !listed->started && !data) return witness.view;
  if (listed != nullptr) TRY(witness.etcd.Remove(listed->id, context));
  TRY(DropDeadVoters(run, step, witness, context));
  TRY(witness.etcd.AddLearner(host.At(model::kEtcdPeerPort).Url(), context));
  return witness.etcd.View(context);
}

Status Promote(Run& run, const model::Host& host, const Context& context) {
  TRY_ASSIGN(Witness witness, FindWitness(run, host.name, context));
  const EtcdMember* listed = witness.view.MemberAt(host);
  if (listed == nullptr) return Refused("its entry has gone from etcd's member list");
  if (!listed->learner) return {};
  if (!listed->started) return Unavailable("the new member has not reached the others");
  return witness.etcd.Promote(listed->id, context);
}

}  // namespace

Status FormEtcd(Run& run, const model::Step& step, const Context& context) {
  const model::Record record = run.record();
  std::vector<std::string> peers;
  peers.reserve(record.etcd_founders.size());
  for (const std::string& name : record.etcd_founders) {
    peers.push_back(name + "=" + record.hosts.at(name).host.At(model::kEtcdPeerPort).Url());
  }
  return SendConverge(run, step, model::kEtcd,
                      {.may_restart = true,
                       .wait = false,
                       .etcd_first_start = FirstStart(peers, "new", record.stamp.cluster_id)},
                      context);
}

Status JoinEtcd(Run& run, const model::Step& step, const Context& context) {
  const model::Host& host = run.HostOf(step).host;
  model::EtcdView view;
  TRY(run.Retry(step, kMembershipTimeout, context, [&]() -> Status {
    TRY_ASSIGN(view, TakeSeat(run, step, context));
    return {};
  }));
  std::vector<std::string> peers;
  peers.reserve(view.members.size());
  for (const EtcdMember& member : view.members) {
    const std::string name = &member == view.MemberAt(host) ? host.name
                             : member.name.empty()          ? member.id
                                                            : member.name;
    peers.push_back(name + "=" + member.peer_url);
  }
  TRY(SendConverge(run, step, model::kEtcd,
                   {.may_restart = true,
                    .wait = false,
                    .etcd_first_start = FirstStart(peers, "existing", run.stamp().cluster_id)},
                   context));
  const Duration give_up = context.clock().Monotonic() + kMembershipTimeout;
  const Status promoted = run.Retry(step, kCatchUpTimeout, context, [&]() -> Status {
    Status status = Promote(run, host, context);
    if (status.ok() || context.clock().Monotonic() < give_up) return status;
    const model::ObservedHost found =
        observe::ObserveHost(run.fleet, host.name, observe::Depth::kHosts, context);
    return found.report.etcd_data ? status : Refused("the new member never started");
  });
  if (!promoted.ok()) return WithLastLogLines(run, host.name, model::kEtcd, promoted.error(), context);
  return SendConverge(run, step, model::kEtcd, {}, context);
}

Status MarkFounded(Run& run, const model::Step& step, const Context& context) {
  model::Record record = run.record();
  TRY(run.Retry(step, kMembershipTimeout, context, [&]() -> Status {
    if (run.desired.external_etcd) {
      TRY_ASSIGN(record.etcd_cluster_id, AdmitExternalEtcd(run, context));
      return {};
    }
    TRY_ASSIGN(const Witness witness, FindWitness(run, "", context));
    record.etcd_cluster_id = witness.view.cluster_id;
    return {};
  }));
  record.stamp.phase = model::Phase::kFounded;
  record.restore.reset();
  return run.Commit(std::move(record), step, context);
}

std::vector<std::string> OtherHealthyVoters(Run& run, const model::EtcdView& view, const std::string& except,
                                            const Context& context) {
  std::vector<std::string> hosts = run.AnsweringOrLeaving(model::Role::kEtcd);
  std::erase_if(hosts, [&](const std::string& host) {
    const EtcdMember* listed = view.MemberAt(run.HostNamed(host));
    return host == except || listed == nullptr || listed->learner ||
           !run.fleet.Call(host, model::CheckHealth{{std::string(model::kEtcd)}}, context).ok();
  });
  return hosts;
}

Status OthersFormQuorum(Run& run, const std::string& host, const Context& context) {
  TRY_ASSIGN(const Witness witness, FindWitness(run, host, context));
  const auto voters =
      static_cast<size_t>(std::ranges::count(witness.view.members, false, &EtcdMember::learner));
  const size_t healthy = OtherHealthyVoters(run, witness.view, host, context).size();
  if (healthy >= model::MajorityOf(voters)) return {};
  return Unavailable("only {} of etcd's other members are healthy, and a quorum is {}", healthy,
                     model::MajorityOf(voters));
}

}  // namespace slipway::apply
