// Steps that make machines, stock them with programs, and take them away again.
#include "apply/effects.h"
#include "base/files.h"
#include "base/parallel.h"
#include "base/text.h"
#include "observe/observe.h"
#include "plan/preflight.h"

namespace slipway::apply {
namespace {

constexpr size_t kPieceSize = size_t{4} << 20;
constexpr Duration kPieceTimeout = 5min;
constexpr Duration kMachineTimeout = 5min;
constexpr Duration kDownloadTimeout = 60min;

Status SendArtifact(Run& run, const model::Step& step, const model::Artifact& artifact,
                    const Context& context) {
  TRY_ASSIGN(const std::string path,
             run.world.artifacts.Fetch(artifact, context.WithTimeout(kDownloadTimeout)));
  return Upload(run, *step.host, {.sha256 = artifact.sha256}, std::bind_front(ReadInPieces, path), context);
}

}  // namespace

Status Upload(Run& run, const std::string& host, model::PutArtifact request, const Producer& produce,
              const Context& context) {
  std::string piece;
  const auto send = [&]() -> Status {
    TRY(run.fleet.Call(host, request, context, kPieceTimeout, piece));
    request.offset += static_cast<std::int64_t>(piece.size());
    piece.clear();
    return {};
  };
  TRY(produce([&](std::string_view bytes) {
    piece += bytes;
    return piece.size() >= kPieceSize ? send() : Status();
  }));
  request.last = true;
  return send();
}

Status StartMachine(Run& run, const model::Step& step, const Context& context) {
  const model::Host& host = run.HostOf(step).host;
  TRY(run.desired.cloud ? StartServer(run, step, context)
                        : run.world.provider.Start(host, context.WithTimeout(kMachineTimeout)));
  run.fleet.Introduce(host.name, host.addresses.at(0).ToString());
  return {};
}

Status CheckNewMachines(Run& run, const model::Step& step, const Context& context) {
  std::map<std::string, model::ObservedHost> hosts = run.observed.hosts;
  ForEachParallel(step.items.size(), run.fleet.width(), [&](size_t i) {
    hosts.at(step.items[i]) = observe::ObserveHost(run.fleet, step.items[i], observe::Depth::kHosts, context);
  });
  TRY(context.Check());
  std::vector<std::string> problems;
  for (const std::string& name : step.items) {
    if (hosts.at(name).unknown()) problems.push_back(name + ": " + hosts.at(name).problem);
  }
  for (const plan::Finding& finding : plan::Preflight(run.desired, hosts)) {
    if (finding.blocks) problems.push_back(finding.host + ": " + finding.text);
  }
  return problems.empty() ? Status() : Refused("{}", Join(problems, "\n"));
}

Status SendArtifacts(Run& run, const model::Step& step, const Context& context) {
  const auto missing = plan::MissingArtifacts(run.HostOf(step), run.observed.hosts.at(*step.host).report);
  for (size_t i = 0; i < missing.size(); ++i) {
    const std::string& label = missing[i].image.empty() ? missing[i].name : missing[i].image;
    run.progress.Note(step, fmt::format("{} ({} of {})", label, i + 1, missing.size()));
    TRY(SendArtifact(run, step, missing[i], context).Within(label));
  }
  return {};
}

Status PublishApi(Run& run, const model::Step& /*step*/, const Context& context) {
  std::vector<HostPort> servers;
  for (const std::string& name : run.desired.HostsWith(model::Role::kControlPlane)) {
    if (run.plan.record.hosts.at(name).retired) continue;
    servers.push_back(run.desired.hosts.at(name).host.At(run.desired.api_port));
  }
  return run.world.provider.PublishApi(servers, context.WithTimeout(kMachineTimeout));
}

Status ResetHost(Run& run, const model::Step& step, const Context& context) {
  TRY(run.Lock(step, context));
  TRY(run.fleet.Call(*step.host, model::Reset{run.plan.record.stamp.cluster_id}, context, 10min));
  return {};
}

Status DeleteMachines(Run& run, const model::Step& /*step*/, const Context& context) {
  return run.world.provider.DeleteAll(context.WithTimeout(kMachineTimeout));
}

}  // namespace slipway::apply
