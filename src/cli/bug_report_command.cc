// logs --bundle: what a bug report needs.
#include "apply/effects.h"
#include "backup/tar_writer.h"
#include "base/files.h"
#include "base/parallel.h"
#include "base/text.h"
#include "cli/belonging.h"
#include "cli/change.h"
#include "cli/commands.h"
#include "cli/redact.h"
#include "cli/survey.h"
#include "clients/own_agent.h"
#include "doc/codec.h"
#include "observe/observe.h"

namespace slipway::cli {
namespace {

constexpr int kUsualLines = 2000;
constexpr size_t kMostWorkers = 20;

using Files = std::map<std::string, std::string>;

// All of etcd, the control plane and the signers, and some workers, the unhealthy ones first.
std::vector<std::string> ChooseHosts(const model::Observed& observed) {
  std::vector<std::string> hosts;
  std::vector<std::string> workers;
  for (const auto& [name, host] : observed.hosts) {
    if (host.presence != model::Presence::kPresent) continue;
    (host.report.record || host.report.Find(model::kEtcd) != nullptr ? hosts : workers).push_back(name);
  }
  std::ranges::stable_partition(workers, [&](const std::string& name) {
    return std::ranges::any_of(observed.hosts.at(name).report.components,
                               [](const auto& entry) { return !entry.second.healthy(); });
  });
  workers.resize(std::min(workers.size(), kMostWorkers));
  hosts.insert(hosts.end(), workers.begin(), workers.end());
  return hosts;
}

// A report's files and digests derive from secrets, so only what is known to be harmless is taken.
doc::Value Summary(const model::HostReport& report) {
  doc::Value summary = doc::Object({{"facts", doc::Encode(report.facts)},
                                    {"enrolment", doc::Encode(report.enrolment)},
                                    {"permit", doc::Encode(report.permit)},
                                    {"damaged", report.damaged},
                                    {"etcdData", doc::Encode(report.etcd_data)},
                                    {"backups", doc::Encode(report.backups)}});
  for (const auto& [name, found] : report.components) {
    summary.Member("components")
        .Set(name, doc::Object({{"running", found.running},
                                {"settled", found.settled},
                                {"restartOwed", found.restart_owed},
                                {"problem", found.problem},
                                {"drift", doc::Encode(found.drift)},
                                {"programs", doc::Encode(found.current.Artifacts())}}));
  }
  return summary;
}

Files FilesOfHost(clients::Fleet& fleet, const std::string& name, const model::HostReport& report, int lines,
                  const Context& context) {
  Files files{{"hosts/" + name + "/report.json", doc::ToPrettyJson(Summary(report))}};
  for (const auto& [component, found] : report.components) {
    // What a user's own unit logs is not for us to hand on.
    if (!found.current.service || model::IsUsersUnit(component)) continue;
    const auto log = fleet.Call(name, model::ReadLogs{{model::UnitOf(component)}, lines}, context);
    files[fmt::format("hosts/{}/{}.log", name, component)] =
        log.ok() ? log->text : "cannot be read: " + log.error().message + "\n";
  }
  return files;
}

Redactor RedactorFor(const spec::Spec& spec, const model::Observed& observed, clients::Fleet& fleet,
                     const Context& context) {
  Redactor redactor;
  for (const std::string& secret : spec.secret_texts()) redactor.Know(secret);
  if (!observed.record) return redactor;
  std::vector<std::string> holders = observed.record->Holders();
  std::erase_if(holders, [&](const std::string& name) { return observed.hosts.at(name).unknown(); });
  model::Values values;
  apply::ReadClusterValues(fleet, holders, *observed.record, values, context);
  for (const auto& [name, value] : values) {
    if (name.ends_with("key")) redactor.Know(value);
  }
  return redactor;
}

Status Pack(const std::string& path, const Files& files, const Redactor& redactor, const Context& context) {
  TRY_ASSIGN(PendingFile file, PendingFile::Create(path, 0600));
  backup::TarWriter tar([&](std::string_view piece) { return file.Append(piece); },
                        context.clock().UnixSeconds());
  TRY(tar.Start(backup::TarWriter::kGzip));
  for (const auto& [name, text] : files)
    TRY(tar.Add(backup::Content::OfText("slipway-report/" + name, redactor.Clean(text)), context));
  TRY(tar.Finish());
  return file.Commit();
}

}  // namespace

Result<int> WriteBugReport(const Options& options, const Context& context) {
  if (options.follow || !options.rest.empty())
    return Refused("--bundle takes neither --follow nor a service");
  const std::string path = options.bug_report->empty() ? "slipway-report.tar.gz" : *options.bug_report;
  if (!path.ends_with(".tar.gz") && !path.ends_with(".tgz"))
    return Refused(
        "the name of a bundle ends in .tar.gz, and '{}' does not\nhint: a host's name goes before --bundle",
        path);
  TRY_ASSIGN(const spec::Spec spec, LoadPlacedSpec(options.file, context));
  if (!options.subject.empty()) TRY(CheckListed(spec, options.subject));
  const Cluster cluster(spec);
  clients::Fleet& fleet = cluster.world().fleet;
  TRY_ASSIGN(const model::Observed observed,
             Observe(spec, cluster.world(), observe::Depth::kHealth, context));
  const Result<apply::Prepared> prepared = apply::Prepare(spec, cluster.world(), context);
  Files files{
      {"version.txt", fmt::format("slipway {}\n", clients::SlipwayVersion())},
      {"cluster.yaml", spec.text()},
      {"status.json", doc::ToPrettyJson(SurveyCluster(spec, observed, fleet, context))},
      {"plan.json", doc::ToPrettyJson(prepared.ok() ? prepared->plan.ToValue()
                                                    : doc::Object({{"error", prepared.error().message}}))}};
  const std::vector<std::string> hosts =
      options.subject.empty() ? ChooseHosts(observed) : std::vector{options.subject};
  std::vector<Files> gathered(hosts.size());
  ForEachParallel(hosts.size(), fleet.width(), [&](size_t i) {
    gathered[i] = FilesOfHost(fleet, hosts[i], observed.hosts.at(hosts[i]).report,
                              options.lines.value_or(kUsualLines), context);
  });
  for (Files& more : gathered) files.merge(more);
  TRY(Pack(path, files, RedactorFor(spec, observed, fleet, context), context));
  for (const std::string& absent : spec.absent())
    Say("warning: " + absent + ", so that could not be looked for\n", Colour::kYellow);
  Print(fmt::format(
      "Wrote {}, with the logs of {}. It has no keys or passwords, but does have names and addresses.\n",
      path, Counted(hosts.size(), "host")));
  return 0;
}

}  // namespace slipway::cli
