#include "node/boot/conductor.h"

#include "apply/admission.h"
#include "base/text.h"
#include "bundle/charts.h"
#include "clients/own_agent.h"
#include "machines/boot.h"
#include "model/paths.h"
#include "node/boot/store.h"

namespace slipway::node {
namespace {

constexpr size_t kHostsAtOnce = 32;

class Journal final : public rollout::Progress {
 public:
  explicit Journal(const std::function<void(std::string_view)>& log) : log_(log) {}
  void Finished(const model::Step& step, const Status& status) override {
    log_(fmt::format("{}: {}", step.id, status.ok() ? "done" : status.error().message));
  }

 private:
  const std::function<void(std::string_view)>& log_;
};

Status CarryOut(const apply::Prepared& prepared, const observe::World& world, const std::string& host,
                Journal& journal, const Context& context) {
  std::vector<std::string> reasons;
  for (const model::Step& step : prepared.plan.steps) {
    if (step.action == model::Action::kRefuse)
      reasons.push_back(step.host.value_or("the cluster") + ": " + step.reason);
  }
  if (!reasons.empty()) return Unavailable("{}", Join(reasons, "\n"));
  const rollout::Outcome outcome =
      apply::Execute(prepared, world, host + ", which is admitting machines", journal, context);
  return outcome.ok()
             ? Status()
             : Unavailable("only {} of {} steps were done", outcome.done, prepared.plan.steps.size());
}

}  // namespace

Status Conduct(Files& files, const std::function<void(std::string_view)>& log, const Context& context) {
  TRY_ASSIGN(const model::BootConfig config, LoadBootConfig(files));
  TRY_ASSIGN(const Registry registry, LoadRegistry(files, context));
  TRY_ASSIGN(const auto first, LoadFirstSigner(files, context));
  const spec::Spec& spec = registry.spec;
  const std::string cache = model::In(model::kStateFolder, "downloads");
  const auto artifacts = clients::WithOwnAgent(bundle::WithCharts(
      spec, clients::OpenArtifactSource(spec.Get(spec::kArtifactsSource).value_or(""), cache), cache));
  const auto provider = machines::OpenSignersProvider(spec);
  clients::Fleet fleet(machines::ConnectorFor(*provider, *artifacts), kHostsAtOnce);
  const observe::World world{*provider, fleet, *artifacts};
  Journal journal(log);

  // A first signer with a new disk has this again, and may have been brought back as an ordinary one.
  TRY_ASSIGN(const model::SignersKey held, LoadSignersKey(files, context));
  if (first && first->signers_key != doc::ToJson(doc::Encode(held)))
    return files.Remove(std::string(model::kFirstSignerFile));
  if (first) {
    TRY_ASSIGN(const apply::Prepared prepared,
               apply::PrepareFounding(spec, first->signers_key, world, context));
    TRY(CarryOut(prepared, world, config.host, journal, context));
    log("the cluster is founded");
    return files.Remove(std::string(model::kFirstSignerFile));
  }
  TRY_ASSIGN(const apply::Prepared prepared,
             apply::PrepareAdmission(spec, registry.candidates, world, context));
  for (const std::string& warning : prepared.plan.warnings) log(warning);
  TRY(CarryOut(prepared, world, config.host, journal, context));
  for (const model::Candidate& candidate : registry.candidates) TRY(RemoveCandidate(files, candidate.name));
  return {};
}

}  // namespace slipway::node
