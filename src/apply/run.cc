#include "apply/run.h"

#include <algorithm>

#include "base/text.h"
#include "base/units.h"
#include "plan/leavers.h"

namespace slipway::apply {
namespace {

constexpr Duration kRetryInterval = 500ms;

// Those that are up already come first, since the others may still be starting. Leavers are the last resort.
std::vector<std::string> ApiHosts(const Run& run) {
  const auto serves = [&](const std::string& name) {
    return run.observed.hosts.at(name).report.Healthy(model::kApiServer);
  };
  std::vector<std::string> hosts = run.Answering(model::Role::kControlPlane);
  if (std::ranges::none_of(hosts, serves)) return run.AnsweringOrLeaving(model::Role::kControlPlane);
  std::ranges::stable_partition(hosts, serves);
  return hosts;
}

rollout::Quorum QuorumFor(const Run& run) {
  rollout::Quorum quorum;
  // destroy has no desired state and needs no majority. It only must not run beside someone's apply.
  if (run.desired.hosts.empty()) {
    for (const auto& [name, host] : run.observed.hosts) {
      if (host.report.record) quorum.hosts.push_back(name);
    }
    return quorum;
  }
  quorum.hosts = run.AnsweringHolders();
  if (run.observed.replaced) std::erase(quorum.hosts, run.observed.replaced->name);
  for (const auto& entry : run.desired.hosts) quorum.staying.push_back(entry.first);
  quorum.voters =
      (run.observed.record && !run.observed.restoring ? *run.observed.record : run.plan.record).Holders();
  if (run.plan.mends_etcd) quorum.vital = {std::string(model::kEtcd)};
  const bool founding = run.plan.record.stamp.phase == model::Phase::kFounding;
  quorum.needed = founding ? quorum.voters.size() : model::MajorityOf(quorum.voters.size());
  return quorum;
}

// Which they are, and who is to have them.
std::vector<std::string> SigningKeys(const model::Record& record) {
  std::vector<std::string> parts;
  for (const auto& [name, digest] : record.values) {
    if (model::IsSigningSecret(name)) parts.push_back(name + " " + digest);
  }
  for (const model::Peer& peer : record.Peers()) {
    if (peer.signs) parts.push_back(peer.identity);
  }
  return parts;
}

}  // namespace

Run::Run(const Prepared& prepared, const observe::World& outside, std::string who,
         rollout::Progress& listener, const Context& context)
    : basis(prepared),
      observed(prepared.observed),
      desired(prepared.desired),
      plan(prepared.plan),
      world(outside),
      fleet(outside.fleet),
      progress(listener),
      values(prepared.values),
      who_(std::move(who)),
      context_(context),
      api_(fleet, ApiHosts(*this), desired.api_port),
      record_(plan.record),
      committed_keys_(observed.record ? SigningKeys(*observed.record) : std::vector<std::string>()) {}

std::vector<std::string> Run::Answering(model::Role role) const {
  std::vector<std::string> hosts = desired.HostsWith(role);
  std::erase_if(hosts, [&](const std::string& name) { return plan.unreachable.contains(name); });
  return hosts;
}

std::vector<std::string> Run::AnsweringOrLeaving(model::Role role) const {
  std::vector<std::string> hosts = Answering(role);
  for (const plan::Leaver& leaver : plan::LeaversOf(desired, observed)) {
    if (leaver.answers && leaver.Is(role)) hosts.push_back(leaver.host.name);
  }
  return hosts;
}

std::vector<std::string> Run::AnsweringHolders() const {
  std::vector<std::string> hosts = AnsweringOrLeaving(model::Role::kControlPlane);
  for (const std::string& name : AnsweringOrLeaving(model::Role::kCa)) {
    if (!Contains(hosts, name)) hosts.push_back(name);
  }
  return hosts;
}

const model::Host& Run::HostNamed(const std::string& name) const {
  return desired.hosts.contains(name) ? desired.hosts.at(name).host : plan.record.hosts.at(name).host;
}

Result<rollout::Writer*> Run::Lock(const model::Step& step, const Context& context) {
  const std::scoped_lock held(locking_);
  if (writer_) return writer_.get();
  auto writer = std::make_unique<rollout::Writer>(fleet, QuorumFor(*this), who_, context_);
  TRY(writer->Acquire(plan.basis, [&](const std::string& text) { progress.Note(step, text); }, context));
  writer_ = std::move(writer);
  return writer_.get();
}

Status Run::CheckNotOvertaken(const Context& context) const {
  std::unique_lock held(locking_);
  rollout::Writer* const writer = writer_.get();
  held.unlock();
  return writer != nullptr ? writer->CheckStillHeld(context) : Status();
}

model::Record Run::record() const {
  const std::scoped_lock held(mutex_);
  return record_;
}

model::Stamp Run::stamp() const {
  const std::scoped_lock held(mutex_);
  return record_.stamp;
}

std::pair<std::vector<model::Peer>, std::string> Run::PeersAndPinOf(const std::string& host) const {
  const std::scoped_lock held(mutex_);
  return {record_.Peers(), record_.hosts.at(host).identity};
}

Status Run::Commit(model::Record record, const model::Step& step, const Context& context) {
  TRY_ASSIGN(rollout::Writer* const writer, Lock(step, context));
  // A host that is rebuilt is empty by the time that any record is written.
  if (observed.replaced && HostNamed(observed.replaced->name).holds_record())
    writer->Include(observed.replaced->name);
  const bool moves_keys = SigningKeys(record) != committed_keys_;
  TRY(writer->WriteRecord(record, values, moves_keys, context));
  committed_keys_ = SigningKeys(record);
  const std::scoped_lock held(mutex_);
  record_ = std::move(record);
  return {};
}

Status Run::Amend(const model::Step& step, const Context& context,
                  const std::function<void(model::Record&)>& edit) {
  const std::scoped_lock held(amending_);
  model::Record next = record();
  edit(next);
  ++next.stamp.generation;
  return Commit(std::move(next), step, context);
}

Status Run::Wait(const model::Step& step, Duration length, const Context& context) const {
  while (length > 0s) {
    progress.Note(step, FormatDuration(length) + " to go");
    const Duration nap = std::min<Duration>(length, 30s);
    TRY(context.Sleep(nap));
    length -= nap;
  }
  return {};
}

void Run::AddResult(std::string text) {
  const std::scoped_lock held(mutex_);
  results_.push_back(std::move(text));
}

std::vector<std::string> Run::results() const {
  const std::scoped_lock held(mutex_);
  return results_;
}

Status Run::InTurn(const std::function<Status()>& disrupt) {
  const std::scoped_lock held(taking_turns_);
  if (turn_failed_) return Refused("it is left as it is, since a restart on another host has failed");
  Status status = disrupt();
  turn_failed_ = !status.ok();
  return status;
}

Status Run::Retry(const model::Step& step, Duration timeout, const Context& context,
                  const std::function<Status()>& attempt) const {
  return WaitUntil(context.WithTimeout(timeout), kRetryInterval, [&]() -> Status {
    TRY(CheckNotOvertaken(context));
    Status status = attempt();
    if (!status.Is(ErrorKind::kUnavailable) && !status.Is(ErrorKind::kOutcomeUnknown)) return status;
    progress.Note(step, status.error().message);
    return Unavailable("{}", status.error().message);
  });
}

}  // namespace slipway::apply
