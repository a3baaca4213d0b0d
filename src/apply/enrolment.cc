// Steps that record the cluster and give each host its place and its certificates.
#include "apply/effects.h"
#include "base/parallel.h"
#include "base/text.h"
#include "crypto/digest.h"
#include "model/pki.h"

namespace slipway::apply {
namespace {

// Only a copy that matches the record's digest is used, so a damaged one is never spread.
Status FetchValues(Run& run, const model::Record& record, const Context& context) {
  std::string problem = "no host has them";
  for (const std::string& holder : run.AnsweringOrLeaving(model::Role::kControlPlane)) {
    model::ReadValues request;
    for (const auto& entry : record.values) {
      if (!run.values.contains(entry.first)) request.names.push_back(entry.first);
    }
    if (request.names.empty()) break;
    const auto values = run.fleet.Call(holder, request, context);
    if (!values.ok()) problem = holder + ": " + values.error().message;
    for (const auto& [name, value] : values.ok() ? *values : model::Values()) {
      if (record.values.contains(name) && crypto::Sha256(value) == record.values.at(name))
        run.values[name] = value;
    }
  }
  if (run.values.size() == record.values.size()) return {};
  return Unavailable("cannot read the cluster's keys: {}", problem);
}

Status Found(Run& run, model::Record& record, const Context& context) {
  if (record.stamp.cluster_id.empty()) record.stamp.cluster_id = model::MakeClusterId();
  record.stamp.founding = model::MakeClusterId();
  TRY_ASSIGN(run.values, model::MakeClusterValues(record.stamp.cluster_name, context.clock().UnixSeconds()));
  for (const auto& [name, value] : run.values) record.values[name] = crypto::Sha256(value);
  return {};
}

Status PinIdentities(Run& run, const std::vector<std::string>& hosts, model::Record& record,
                     const Context& context) {
  std::vector<Result<std::string>> keys(hosts.size(), Error());
  ForEachParallel(hosts.size(), run.fleet.width(),
                  [&](size_t i) { keys[i] = run.fleet.Call(hosts[i], model::Identify(), context); });
  for (size_t i = 0; i < hosts.size(); ++i) {
    TRY_ASSIGN(const std::string key, std::move(keys[i]).Within(hosts[i]));
    const std::string before = std::exchange(record.hosts.at(hosts[i]).identity, key);
    if (!before.empty() && before != key) record.revoked_identities.push_back(before);
  }
  return {};
}

}  // namespace

Status WriteRecord(Run& run, const model::Step& step, const Context& context) {
  TRY(run.Lock(step, context));
  model::Record record = run.record();
  TRY(run.plan.basis ? FetchValues(run, record, context) : Found(run, record, context));
  TRY(PinIdentities(run, step.items, record, context));
  ++record.stamp.generation;
  return run.Commit(std::move(record), step, context);
}

Status Enrol(Run& run, const model::Step& step, const Context& context) {
  const model::Host& host = run.HostOf(step).host;
  model::Enrol request{.enrolment = {.host = host.name,
                                     .address = host.addresses.at(0),
                                     .stamp = run.stamp(),
                                     .etcd_folder = host.etcd_folder}};
  for (const std::string& name : step.items) {
    if (!run.values.contains(name)) return Refused("the cluster has no {}", name);
    request.values[name] = run.values.at(name);
  }
  TRY(run.fleet.Call(host.name, request, context));
  return {};
}

Status IssueCertificates(Run& run, const model::Step& step, const Context& context) {
  TRY_ASSIGN(const model::Sign request,
             run.fleet.Call(*step.host, model::RequestLeaves{run.stamp(), step.items}, context));
  std::vector<std::string> signers = run.Answering(model::Role::kControlPlane);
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
