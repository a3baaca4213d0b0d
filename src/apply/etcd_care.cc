// Steps that look after etcd's data. None needs the API.
#include "apply/effects.h"
#include "base/text.h"
#include "base/units.h"
#include "model/recovery_protocol.h"
#include "plan/skew.h"

namespace slipway::apply {
namespace {

constexpr Duration kBackupTimeout = 2h;
constexpr Duration kQuorumTimeout = 2min;

Status WithWitness(Run& run, const model::Step& step, const Context& context,
                   const std::function<Status(Witness&)>& act) {
  TRY(run.Lock(step, context));
  return run.Retry(step, kQuorumTimeout, context, [&]() -> Status {
    TRY_ASSIGN(Witness witness, FindWitness(run, "", context));
    return act(witness);
  });
}

}  // namespace

Status BackUp(Run& run, const model::Step& step, const Context& context) {
  const model::MakeBackup request{plan::VersionsOfData(run.observed)};
  std::vector<std::string> problems;
  for (const std::string& name : run.AnsweringHolders()) {
    if (!run.HostNamed(name).signs || run.observed.hosts.at(name).superseded) continue;
    run.progress.Note(step, "on " + name);
    const auto note = run.fleet.Call(name, request, context, kBackupTimeout);
    // Each further signer's backup would push an older one out of the store that they share.
    if (note.ok() && !note->problem.empty())
      return Refused("{}: {} is off the hosts, but {}", name, note->name, note->problem);
    if (note.ok()) {
      run.AddResult(fmt::format("{} has made the backup {}", name, note->name));
      return {};
    }
    TRY(context.Check());
    problems.push_back(name + ": " + note.error().message);
  }
  return problems.empty() ? Unavailable("no signer answers") : Refused("{}", Join(problems, "\n"));
}

Status CompactEtcd(Run& run, const model::Step& step, const Context& context) {
  return WithWitness(run, step, context, [&](Witness& witness) { return witness.etcd.Compact(context); });
}

Status DefragEtcd(Run& run, const model::Step& step, const Context& context) {
  return Disrupt(run, step, model::kEtcd, context, [&]() -> Status {
    clients::Etcd etcd(run.fleet, *step.host);
    TRY_ASSIGN(const model::EtcdStatus before, etcd.OwnStatus(context));
    TRY(etcd.Defragment(context));
    TRY_ASSIGN(const model::EtcdStatus after, etcd.OwnStatus(context));
    run.AddResult(fmt::format("{}: etcd's database went from {} to {}", *step.host,
                              DescribeBytes(before.size), DescribeBytes(after.size)));
    return {};
  });
}

Status DisarmEtcd(Run& run, const model::Step& step, const Context& context) {
  for (const std::string& name : run.Answering(model::Role::kEtcd)) {
    const std::int64_t size = clients::Etcd(run.fleet, name).OwnStatus(context).ValueOr({}).size;
    if (size < run.desired.etcd_quota) continue;
    return Refused(
        "the database on {} still has {}, and the quota is {}. Raise etcd.quotaBackendBytes and apply", name,
        DescribeBytes(size), DescribeBytes(run.desired.etcd_quota));
  }
  return WithWitness(run, step, context, [&](Witness& witness) { return witness.etcd.Disarm(context); });
}

}  // namespace slipway::apply
