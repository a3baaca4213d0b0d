#include "apply/run.h"

#include <algorithm>

#include "plan/leavers.h"

namespace slipway::apply {
namespace {

constexpr Duration kRetryInterval = 500ms;

// Those that are up already come first, since the others may still be starting.
std::vector<std::string> ApiHosts(const Run& run) {
  std::vector<std::string> hosts = run.Answering(model::Role::kControlPlane);
  std::ranges::stable_partition(hosts, [&](const std::string& name) {
    return run.observed.hosts.at(name).report.Healthy(model::kApiServer);
  });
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
  quorum.hosts = run.AnsweringOrLeaving(model::Role::kControlPlane);
  if (run.observed.replaced) std::erase(quorum.hosts, run.observed.replaced->name);
  for (const auto& entry : run.desired.hosts) quorum.staying.push_back(entry.first);
  quorum.voters = run.observed.record.value_or(run.plan.record).Holders();
  const bool founding = run.plan.record.stamp.phase == model::Phase::kFounding;
  quorum.needed = founding ? quorum.voters.size() : model::MajorityOf(quorum.voters.size());
  return quorum;
}

}  // namespace

Run::Run(const Prepared& prepared, const observe::World& outside, std::string who,
         rollout::Progress& listener, const Context& context)
    : observed(prepared.observed),
      desired(prepared.desired),
      plan(prepared.plan),
      world(outside),
      fleet(outside.fleet),
      progress(listener),
      who_(std::move(who)),
      context_(context),
      api_(fleet, ApiHosts(*this), desired.api_port),
      record_(plan.record) {}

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

model::Record Run::record() const {
  const std::scoped_lock held(mutex_);
  return record_;
}

model::Stamp Run::stamp() const {
  const std::scoped_lock held(mutex_);
  return record_.stamp;
}

Status Run::Commit(model::Record record, const model::Step& step, const Context& context) {
  TRY_ASSIGN(rollout::Writer* const writer, Lock(step, context));
  // A host that is rebuilt is empty by the time that any record is written.
  if (observed.replaced && HostNamed(observed.replaced->name).holds_record())
    writer->Include(observed.replaced->name);
  TRY(writer->WriteRecord(record, values, context));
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

Status Run::Retry(const model::Step& step, Duration timeout, const Context& context,
                  const std::function<Status()>& attempt) const {
  return WaitUntil(context.WithTimeout(timeout), kRetryInterval, [&]() -> Status {
    Status status = attempt();
    if (!status.Is(ErrorKind::kUnavailable) && !status.Is(ErrorKind::kOutcomeUnknown)) return status;
    progress.Note(step, status.error().message);
    return Unavailable("{}", status.error().message);
  });
}

}  // namespace slipway::apply
