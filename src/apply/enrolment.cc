// Steps that record the cluster and give each host its place and its certificates.
#include "apply/effects.h"
#include "base/parallel.h"
#include "base/text.h"
#include "crypto/digest.h"
#include "model/keys.h"

namespace slipway::apply {
namespace {

// A dozen large RSA keys on a small host.
constexpr Duration kKeyTimeout = 10min;

Status FetchValues(Run& run, const model::Record& record, const Context& context) {
  const std::string problem =
      ReadClusterValues(run.fleet, run.AnsweringHolders(), record, run.values, context);
  // A signer that needs one of the others refuses the record without it.
  const bool whole = std::ranges::all_of(record.values, [&](const auto& entry) {
    return run.values.contains(entry.first) || model::IsSigningSecret(entry.first);
  });
  return whole ? Status() : Unavailable("cannot read the cluster's keys: {}", problem);
}

Status Found(Run& run, model::Record& record, const Context& context) {
  if (record.stamp.cluster_id.empty()) record.stamp.cluster_id = model::MakeClusterId();
  record.stamp.founding = model::MakeClusterId();
  TRY_ASSIGN(model::Values made,
             model::MakeClusterValues(record.stamp.cluster_name, record.pki.policy, run.desired.supplied,
                                      context.clock().UnixSeconds()));
  if (record.adoption) {
    TRY(InheritKeys(run, context));
    made.erase(std::string(model::kEncryptionKeysValue));
  }
  run.values.merge(made);
  if (const auto key = run.desired.supplied.find(std::string(model::kSignersKeyValue));
      key != run.desired.supplied.end())
    run.values.insert(*key);
  for (const auto& [name, value] : run.values) record.values[name] = crypto::Sha256(value);
  return {};
}

}  // namespace

// Only a copy that matches the record's digest is used, so a damaged one is never spread.
std::string ReadClusterValues(clients::Fleet& fleet, const std::vector<std::string>& holders,
                              const model::Record& record, model::Values& values, const Context& context) {
  std::string problem = "no host has them";
  for (const std::string& holder : holders) {
    model::ReadValues request;
    for (const auto& entry : record.values) {
      if (!values.contains(entry.first)) request.names.push_back(entry.first);
    }
    if (request.names.empty()) break;
    const auto held = fleet.Call(holder, request, context);
    if (!held.ok()) problem = holder + ": " + held.error().message;
    for (const auto& [name, value] : held.ok() ? *held : model::Values()) {
      if (record.values.contains(name) && crypto::Sha256(value) == record.values.at(name))
        values[name] = value;
    }
  }
  return problem;
}

Status PinIdentities(Run& run, const std::vector<std::string>& hosts, const model::Identify& request,
                     model::Record& record, const Context& context) {
  std::vector<Result<std::string>> keys(hosts.size(), Error());
  ForEachParallel(hosts.size(), run.fleet.width(),
                  [&](size_t i) { keys[i] = run.fleet.Call(hosts[i], request, context); });
  for (size_t i = 0; i < hosts.size(); ++i) {
    TRY_ASSIGN(const std::string key, std::move(keys[i]).Within(hosts[i]));
    const std::string before = std::exchange(record.hosts.at(hosts[i]).identity, key);
    if (!before.empty() && before != key) record.revoked_identities.push_back(before);
  }
  return {};
}

Status WriteRecord(Run& run, const model::Step& step, const Context& context) {
  TRY(run.Lock(step, context));
  model::Record record = run.record();
  for (const auto& [name, value] : run.desired.supplied) {
    if (record.values.contains(name) && record.values.at(name) == crypto::Sha256(value))
      run.values[name] = value;
  }
  TRY(run.plan.basis ? FetchValues(run, record, context) : Found(run, record, context));
  TRY(PinIdentities(run, step.items, {}, record, context));
  ++record.stamp.generation;
  return run.Commit(std::move(record), step, context);
}

Status Enrol(Run& run, const model::Step& step, const Context& context) {
  const model::Host& host = run.HostOf(step).host;
  model::Enrol request{.enrolment = {.host = host.name,
                                     .address = host.addresses.at(0),
                                     .stamp = run.stamp(),
                                     .etcd_folder = host.etcd_folder}};
  std::tie(request.enrolment.peers, request.identity) = run.PeersAndPinOf(host.name);
  for (const std::string& name : step.items) {
    if (!run.values.contains(name)) return Refused("the cluster has no {}", name);
    request.values[name] = run.values.at(name);
  }
  TRY(run.fleet.Call(host.name, request, context));
  return {};
}

Status CheckKeysAreElsewhere(Run& run, const std::string& host, const Context& context) {
  const bool replaced = run.observed.replaced && run.observed.replaced->name == host;
  const model::Values& held =
      (replaced ? run.observed.replaced->host : run.observed.hosts.at(host)).report.values;
  model::Values needed = run.record().values;
  std::erase_if(needed, [&](const auto& value) {
    return !model::IsSigningSecret(value.first) || !held.contains(value.first);
  });
  if (needed.empty()) return {};
  for (const auto& [name, other] : run.desired.hosts) {
    if (name == host || !other.host.signs || run.plan.unreachable.contains(name)) continue;
    const auto report = run.fleet.Call(name, model::Inspect(), context);
    if (report.ok() && std::ranges::includes(report->values, needed)) return {};
  }
  return Unavailable("it keeps the CAs' keys, since no other signer is seen to have them");
}

Status DropKeys(Run& run, const model::Step& step, const Context& context) {
  TRY(CheckKeysAreElsewhere(run, *step.host, context));
  TRY(run.fleet.Call(*step.host, model::DropKeys{run.stamp()}, context));
  return {};
}

Status IssueCertificates(Run& run, const model::Step& step, const Context& context) {
  TRY_ASSIGN(
      const model::Sign request,
      run.fleet.Call(*step.host, model::RequestLeaves{run.stamp(), step.items, run.desired.pki.algorithm},
                     context, kKeyTimeout));
  std::vector<std::string> signers = run.AnsweringHolders();
  std::erase_if(signers, [&](const std::string& name) { return !run.HostNamed(name).signs; });
  if (signers.empty()) return Unavailable("no signer answers");
  std::ranges::stable_partition(signers, [&](const std::string& name) { return name == *step.host; });
  std::vector<std::string> problems;
  for (const std::string& signer : signers) {
    const auto certificates = run.fleet.Call(signer, request, context);
    if (certificates.ok()) {
      TRY(run.fleet.Call(*step.host, model::InstallLeaves{run.stamp(), *certificates}, context));
      return {};
    }
    TRY(context.Check());
    problems.push_back(signer + ": " + certificates.error().message);
  }
  return Refused("no signer would issue them: {}", Join(problems, "; "));
}

}  // namespace slipway::apply
