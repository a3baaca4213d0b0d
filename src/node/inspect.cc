#include "node/inspect.h"

#include "base/text.h"
#include "crypto/certificate.h"
#include "crypto/digest.h"
#include "node/edits.h"
#include "node/etcd_data.h"
#include "node/given.h"
#include "node/health.h"
#include "node/host_store.h"
#include "node/leaves.h"
#include "node/reconciler.h"

namespace slipway::node {
namespace {

Result<model::ComponentReport> ReportOn(const System& system, const model::Values& values,
                                        const StoredComponent& stored, bool probe, const Context& context) {
  model::ComponentReport report{.current = *stored.current(),
                                .settled = !stored.pending,
                                .restart_owed = stored.restart_owed,
                                .damaged = stored.damaged};
  // A damaged note says nothing of its service, which may well be running.
  if (!report.current.service && !stored.damaged) return report;
  if (report.current.service && report.current.service->runs_once) {
    report.running = report.settled;
    if (!report.running) report.problem = "it has not run to its end";
    return report;
  }
  TRY_ASSIGN(const std::string run, system.services.Invocation(report.current.unit(), context));
  report.running = !run.empty();
  if (!report.running) {
    report.problem = "it is not running";
  } else if (probe && report.current.service) {
    const Status health = Probe(system, values, report.current.service->health, context);
    if (!health.ok()) report.problem = health.error().message;
  }
  return report;
}

void ReportDrift(const System& system, const model::Values& values, model::ComponentReport& report,
                 const Context& context) {
  const model::Component& component = report.current;
  for (const Edit& edit : FindFileEdits(system, WithGiven(system.files, values, component, {}), component))
    report.drift.push_back(edit.drift);
  if (!component.packages.empty()) {
    // If that cannot be told, the Converge that follows says why.
    for (const std::string& name :
         system.machine.MissingPackages(component.packages, context).ValueOr(component.packages))
      report.drift.push_back({fmt::format("the package {} is not installed", name), false});
  }
  for (const Edit& edit : FindSettingEdits(system, component)) report.drift.push_back(edit.drift);
  if (report.running && RunsOldProgram(system.services, component))
    report.drift.push_back({component.unit() + " runs an old program", true});
}

void ReportValues(const model::Values& values, model::HostReport& report) {
  for (const auto& [name, value] : values) report.values[name] = crypto::Sha256(value);
  for (const model::Ca ca : model::kAllCas) {
    if (!values.contains(CaCertificateValue(ca))) continue;
    const auto certificate = crypto::Certificate::FromPem(values.at(CaCertificateValue(ca)));
    if (certificate.ok()) report.ca_expiry.emplace(doc::NameOf(ca), certificate->validity().not_after);
  }
}

}  // namespace

Result<model::HostReport> Inspect(const System& system, const model::Inspect& request,
                                  const Context& context) {
  HostStore store(system.files);
  model::HostReport report;
  TRY_ASSIGN(report.facts, system.machine.ReadFacts());
  report.identity = ReadIdentity(system.files);
  TRY_ASSIGN(report.enrolment, store.Load<model::Enrolment>(HostStore::kEnrolment));
  TRY_ASSIGN(report.record, store.Load<model::Record>(HostStore::kRecord));
  TRY_ASSIGN(report.permit, store.Load<model::Permit>(HostStore::kPermit));
  TRY_ASSIGN(report.artifacts, store.IntactArtifacts());
  TRY_ASSIGN(report.etcd_data, ReadEtcdData(system.files, EtcdFolderOf(report.enrolment)));
  TRY_ASSIGN(model::Values values, store.Values());
  ReportValues(values, report);
  TRY_ASSIGN(report.leaves, ReportLeaves(system.files, values));
  if (report.enrolment) values = WithHostValues(std::move(values), report.facts, report.enrolment->address);

  TRY_ASSIGN(const auto names, store.ComponentNames());
  for (const std::string& name : names) {
    TRY_ASSIGN(const StoredComponent stored, store.LoadComponent(name));
    if (stored.current() == nullptr) continue;
    const bool probe = request.probe_all || name == model::kEtcd || name == model::kApiServer;
    TRY_ASSIGN(model::ComponentReport found, ReportOn(system, values, stored, probe, context));
    ReportDrift(system, values, found, context);
    report.components[name] = std::move(found);
  }
  report.damaged = store.damaged();
  return report;
}

Status CheckHealth(const System& system, const model::CheckHealth& request, const Context& context) {
  HostStore store(system.files);
  TRY_ASSIGN(const model::Values values, store.Values());
  std::vector<std::string> names = request.components;
  if (names.empty()) {
    TRY_ASSIGN(names, store.ComponentNames());
    // The cluster does not depend on these, so they must not hold up its permit.
    std::erase_if(names, [](const std::string& name) {
      return model::IsUsersUnit(name) || name == model::kNodeExporter;
    });
  }
  for (const std::string& name : names) {
    TRY_ASSIGN(const StoredComponent stored, store.LoadComponent(name));
    const bool whole_host = request.components.empty();
    if (!stored.good && whole_host) continue;
    // A restart that is owed and that nobody is making does not keep the host from being healthy.
    const bool changing =
        stored.restart_owed &&
        (!whole_host || !LockComponent(system.files, name, context.WithTimeout(100ms)).ok());
    if (!stored.good || changing) return Unavailable("{} is being changed", name);
    TRY_ASSIGN(const model::ComponentReport report, ReportOn(system, values, stored, true, context));
    if (!report.healthy()) return Unavailable("{} is not healthy: {}", name, report.problem);
  }
  return {};
}

}  // namespace slipway::node
