// The services that look after certificates, people's keys, and what the record says of both.
#include "crypto/digest.h"
#include "doc/codec.h"
#include "model/daemon_config.h"
#include "model/keys.h"
#include "render/components.h"
#include "render/upkeep.h"
#include "spec/pki_rules.h"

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

// One that is absent can be compared only by where it would come from, as in Builder::Give.
template <class T>
std::string TextOf(spec::Reader& reader, const spec::Setting<std::optional<T>>& setting) {
  const std::optional<T> content = reader.spec().Get(setting);
  return content ? reader.spec().Read(setting, *content).value_or(content->Origin()) : "";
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

void DescribeAccess(Builder& builder) {
  const std::optional<std::string> user = builder.Get(spec::kAccessUser);
  const std::optional<model::Cloud>& cloud = builder.cluster().layout.cloud;
  const std::string usual = cloud ? cloud->servers.at(builder.host().name).login
                            : builder.cluster().spec.Get(spec::kOsFamily, builder.kind().pool) ? "core"
                                                                                               : "root";
  model::Access access{.user = user ? *user : builder.Get(spec::kMachinesSshUser).value_or(usual)};
  for (const auto* setting : {&spec::kAccessAdmins, &spec::kAccessObservers}) {
    for (const auto& [name, key] : builder.Get(*setting))
      access.logins.push_back({name, spec::BareSshKey(key), setting == &spec::kAccessObservers});
  }
  builder.component().access = std::move(access);
}

model::PkiPolicy DescribePki(const spec::Spec& spec, model::Values& supplied) {
  spec::Reader reader(spec);
  const Duration lifetime = reader.Get(spec::kPkiLeafLifetime);
  const spec::RenewalSchedule schedule =
      spec::ScheduleFor(lifetime, reader.Get(spec::kPkiRenewalInterval), reader.Get(spec::kPkiRenewalJitter));
  model::PkiPolicy policy{
      .leaf_lifetime = lifetime / 1s,
      .renewal_interval = schedule.interval / 1s,
      .renewal_jitter = schedule.jitter / 1s,
      .ca_lifetime = reader.Get(spec::kPkiCaLifetime) / 1s,
      .algorithm = *doc::EnumNamed<crypto::KeyAlgorithm>(reader.Get(spec::kPkiKeyAlgorithm)),
      .ca_name = spec.Get(spec::kPkiCaCommonName).value_or("")};
  if (spec.Get(spec::kPkiCaCertificate)) {
    const std::string certificates = TextOf(reader, spec::kPkiCaCertificate);
    const auto key = spec.Get(spec::kPkiCaKey);
    supplied = model::ValuesOfOwnCa(certificates, key ? spec.Read(spec::kPkiCaKey, *key).value_or("") : "")
                   .ValueOr({});
    // Another edition, or another chain, is the same CA.
    const auto lineage = crypto::FindLineage(certificates, nullptr);
    policy.own_ca = crypto::Sha256(lineage.ok() ? std::string(lineage->ca.subject_der()) +
                                                      lineage->ca.public_key().ToDer()
                                                : certificates);
  }
  if (const auto url = reader.Get(spec::kPkiCfsslUrl)) {
    const std::string profile = reader.Get(spec::kPkiCfsslProfile).value_or("");
    policy.cfssl = {*url, TextOf(reader, spec::kPkiCfsslServerCa),
                    reader.Get(spec::kPkiCfsslLabel).value_or(""), profile,
                    reader.Get(spec::kPkiCfsslUserProfile).value_or(profile)};
    supplied.emplace(model::kCfsslKeyValue, TextOf(reader, spec::kPkiCfsslAuthKey));
  }
  policy.settings = SettingDigests(reader);
  if (policy.cfssl && !policy.cfssl->trust.empty())
    policy.settings.emplace(spec::kPkiCfsslServerCa.path, crypto::Sha256(policy.cfssl->trust));
  return policy;
}

}  // namespace slipway::render
