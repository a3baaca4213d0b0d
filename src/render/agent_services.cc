// The services that look after certificates, backups and turns to restart.
#include "doc/codec.h"
#include "model/daemon_config.h"
#include "render/components.h"
#include "render/upkeep.h"

namespace slipway::render {
namespace {

constexpr std::string_view kTextfileFolder = "/var/lib/node-exporter";

std::string Agent() { return model::In(model::kBinFolder, "slipway"); }

void AddListener(Builder& builder, Unit unit, const char* command, int port) {
  const HostPort listen = builder.host().At(port);
  unit.command = {Agent(), "node", command, listen.ToString()};
  unit.confined = true;
  builder.FollowAgent();
  builder.AddService(std::move(unit), {.kind = model::ProbeKind::kTcp, .endpoint = model::Endpoint{listen}},
                     {port});
}

}  // namespace

void DescribeSigner(Builder& builder) {
  AddListener(builder,
              {.description = "Slipway's signer", .data_folders = {std::string(model::kSignerFolder)}},
              "signer", model::kSignerPort);
}

void DescribePeer(Builder& builder) {
  AddListener(builder, {.description = "Slipway's turn-taking between hosts"}, "peer", model::kPeerPort);
}

void DescribeRenewer(Builder& builder) {
  model::RenewerConfig config{.metrics = {{"127.0.0.1", model::kRenewerPort}}};
  std::set<int> ports{model::kRenewerPort};
  if (const auto port = builder.Get(spec::kPkiMetricsPort)) {
    config.metrics.push_back(builder.host().At(*port));
    ports.insert(*port);
  }
  if (builder.Get(spec::kOsNodeExporterEnabled))
    config.metrics_file = model::In(kTextfileFolder, "slipway.prom");
  AddUpkeep(builder);
  builder.FollowAgent();
  Unit unit{.description = "Slipway's renewal of certificates, backups and reboots",
            .command = {Agent(), "node", "renew",
                        builder.AddFile("config.json", doc::ToPrettyJson(doc::Encode(config)))},
            .after = {model::UnitOf(model::kSigner)},
            .service_lines = {fmt::format("ExecStartPre=-{} node renew-at-boot", Agent())}};
  for (const auto user : {model::kEtcd, model::kApiServer, model::kControllerManager, model::kScheduler,
                          model::kKubelet, model::kKubeProxy}) {
    unit.before.push_back(model::UnitOf(user));
  }
  builder.AddService(std::move(unit),
                     {.kind = model::ProbeKind::kTcp, .endpoint = model::Endpoint{config.metrics[0]}},
                     {ports.begin(), ports.end()});
}

}  // namespace slipway::render
