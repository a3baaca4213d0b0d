#include "node/inspect.h"

#include "base/text.h"
#include "crypto/certificate.h"
#include "crypto/digest.h"
#include "node/access.h"
#include "node/edits.h"
#include "node/etcd_data.h"
#include "node/given.h"
#include "node/health.h"
#include "node/host_store.h"
#include "node/pki/identity.h"
#include "node/pki/leaves.h"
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
  for (const model::Drift& drift : FindAccessDrift(system.files, component)) report.drift.push_back(drift);
  if (report.running && RunsOldProgram(system.services, component))
    report.drift.push_back({component.unit() + " runs an old program", true});
}

model::PortReport ReportPort(const System& system, const std::string& component, const model::TlsPort& port,
                             const Context& context) {
  model::PortReport report{.component = component, .port = port};
  const Credentials own{.certificate = system.files.Read(model::CertificatePath(port.leaf)).ValueOr(""),
                        .key = system.files.Read(model::KeyPath(port.leaf)).ValueOr("")};
  const Result<crypto::Certificate> shown = system.machine.Presented(port.address, own, context);
  if (!shown.ok()) {
    report.problem = shown.error().message;
    return report;
  }
  report.not_after = shown->validity().not_after;
  report.fingerprint = crypto::Sha256(shown->ToDer());
  report.current = *shown == crypto::Certificate::FromPem(own.certificate).ValueOr({});
  return report;
}

}  // namespace

Result<model::HostReport> Inspect(const System& system, const model::Inspect& request,
                                  const Context& context) {
  HostStore store(system.files);
  model::HostReport report;
  TRY_ASSIGN(report.facts, system.machine.ReadFacts());
  report.identity = ReadIdentity(system.files);
  TRY_ASSIGN(
      report.instance,
      doc::Decode<std::optional<model::Instance>>(
          doc::ParseJson(system.files.Read(std::string(model::kInstanceFile)).ValueOr("")).ValueOr({})));
  report.next_identity = ReadNextIdentity(system.files);
  TRY_ASSIGN(report.enrolment, store.Load<model::Enrolment>(HostStore::kEnrolment));
  TRY_ASSIGN(report.record, store.Load<model::Record>(HostStore::kRecord));
  TRY_ASSIGN(report.permit, store.Load<model::Permit>(HostStore::kPermit));
  TRY_ASSIGN(report.backups, HostStore(system.files).Load<model::BackupNote>(model::BackupNote::kFile));
  report.reboot_required = system.files.Stat(std::string(model::kRebootRequiredFile)).ok();
  const std::string mark = system.files.Read(std::string(model::kRebootMarkFile)).ValueOr("{}");
  report.reboot_round = doc::DecodeJson<std::map<std::string, std::string>>(mark).ValueOr({});
  TRY_ASSIGN(report.artifacts, store.IntactArtifacts());
  TRY_ASSIGN(report.etcd_data, ReadEtcdData(system.files, EtcdFolderOf(report.enrolment)));
  TRY_ASSIGN(model::Values values, store.StoredValues());
  for (const auto& [name, value] : values) report.values[name] = crypto::Sha256(value);
  TRY_ASSIGN(const Adopted adopted, store.LoadAdopted());
  values = WithEditions(std::move(values), adopted.editions);
  report.ca_expiry = CaExpiry(values);
  TRY_ASSIGN(report.leaves, ReportLeaves(system.files, values));
  if (report.enrolment) values = WithHostValues(std::move(values), report.facts, report.enrolment->address);

  TRY_ASSIGN(const auto names, store.ComponentNames());
  for (const std::string& name : names) {
    TRY_ASSIGN(const StoredComponent stored, store.LoadComponent(name));
    if (stored.current() == nullptr) continue;
    const bool probe = request.probe_all || name == model::kEtcd || name == model::kApiServer;
    TRY_ASSIGN(model::ComponentReport found, ReportOn(system, values, stored, probe, context));
    ReportDrift(system, values, found, context);
    for (const model::TlsPort& port : found.current.tls_ports) {
      if (request.probe_all && found.running) report.ports.push_back(ReportPort(system, name, port, context));
    }
    report.components[name] = std::move(found);
  }
  report.damaged = store.damaged();
  return report;
}

Status CheckHealth(const System& system, const model::CheckHealth& request, const Context& context) {
  if (system.files.Stat(std::string(model::kRebootingFile)).ok())
    return Unavailable("it is rebooting; if it never goes down, `slipway reboot` orders that again");
  HostStore store(system.files);
  TRY_ASSIGN(const model::Values values, store.Values());
  std::vector<std::string> names = request.components;
  if (names.empty()) {
    TRY_ASSIGN(names, store.ComponentNames());
    // The cluster does not depend on these, so they must not hold up its permit.
    std::erase_if(names, [](const std::string& name) {
      return model::IsUsersUnit(name) || Contains(std::array{model::kNodeExporter, model::kSigner,
                                                             model::kPeer, model::kRenewer, model::kProjects},
                                                  name);
    });
  }
  for (const std::string& name : names) {
    TRY_ASSIGN(const StoredComponent stored, store.LoadComponent(name));
    // What has never worked is not missed, except for a rebuilt host's part in the API and in etcd.
    const bool missed =
        stored.good || (stored.pending && (name == model::kEtcd || name == model::kApiServer));
    if (!missed && request.components.empty()) continue;
    // A restart that is owed and that nobody is making does not count: on a leaving host, nobody ever will.
    const bool changing =
        stored.restart_owed && !LockComponent(system.files, name, context.WithTimeout(100ms)).ok();
    // One that has only just been installed counts, or after a kill no such server could cover for another.
    if (stored.current() == nullptr || changing) return Unavailable("{} is being changed", name);
    TRY_ASSIGN(const model::ComponentReport report, ReportOn(system, values, stored, true, context));
    if (!report.healthy()) return Unavailable("{} is not healthy: {}", name, report.problem);
  }
  return {};
}

}  // namespace slipway::node
