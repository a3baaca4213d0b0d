#include <array>

#include "base/text.h"
#include "render/components.h"
#include "render/static_pod.h"
#include "spec/owned.h"
#include "spec/rules.h"

namespace slipway::render {
namespace {

constexpr int kMetricsPort = 2381;

// What a setting's flag is called before the version that gave it its lasting name, or a feature gate.
struct Graduation {
  std::string_view flag;
  int minor;  // Of etcd 3. Until then the flag starts with "experimental-".
  std::string_view gate;
};
constexpr auto kGraduations = std::to_array<Graduation>({
    {"corrupt-check-time", 6},
    {"watch-progress-notify-interval", 6},
    {"enable-distributed-tracing", 6},
    {"distributed-tracing-address", 6},
    {"distributed-tracing-service-name", 6},
    {"distributed-tracing-sampling-rate", 6},
    {"distributed-tracing-instance-id", 6},
    {"initial-corrupt-check", 6, "InitialCorruptCheck"},
});

// "--flag=value" as that version takes it.
std::string InSpellingOf(const Version& version, const std::string& argument) {
  for (const Graduation& row : kGraduations) {
    if (!argument.starts_with(fmt::format("--{}=", row.flag))) continue;
    if (version.minor < row.minor) return "--experimental-" + argument.substr(2);
    if (!row.gate.empty())
      return fmt::format("--feature-gates={}{}", row.gate, argument.substr(argument.find('=')));
  }
  return argument;
}

std::string FlagIn(const std::string& argument) {
  const std::string flag = argument.substr(0, argument.find('='));
  return flag.substr(flag.starts_with("--experimental-") ? 15 : 2);
}

// The user's variables and flags win over ours, in either spelling: etcd exits if it is given one twice.
std::vector<std::string> Command(Builder& builder, const Flags& ours, const spec::Labels& environment) {
  const spec::ExtraArgs extra = builder.Get(spec::kEtcdExtraArgs);
  std::set<std::string> users;
  for (const auto& entry : environment)
    users.insert(FlagIn("--" + spec::EtcdFlagOf(entry.first).value_or("")));
  for (const auto& entry : extra) users.insert(FlagIn("--" + entry.first));
  std::vector<std::string> command{"etcd"};
  for (const std::string& argument : builder.Command("", ours, extra)) {
    if (argument.empty()) continue;
    if (extra.contains(argument.substr(2, argument.find('=') - 2))) {
      command.push_back(argument);
    } else if (!users.contains(FlagIn(argument))) {
      command.push_back(InSpellingOf(builder.cluster().VersionOf("etcd"), argument));
    }
  }
  return command;
}

std::vector<std::string> MetricsUrls(Builder& builder) {
  std::vector<std::string> urls{HostPort{"127.0.0.1", kMetricsPort}.Url("http")};
  if (const auto port = builder.Get(spec::kEtcdMetricsPort)) {
    if (*port != kMetricsPort) urls.push_back(HostPort{"127.0.0.1", *port}.Url("http"));
    urls.push_back(builder.host().At(*port).Url("http"));
  }
  for (const std::string& text : builder.Get(spec::kEtcdMetricsUrls)) {
    const spec::PlainUrl url = *spec::PlainUrl::Parse(text);
    urls.push_back(url.server.Url(url.scheme()));
  }
  return urls;
}

// Given a CA, etcd asks for a certificate whatever else it is told.
void AddAuthentication(Builder& builder, const std::string& trust, Flags& flags, Unit& unit) {
  if (builder.Get(spec::kEtcdClientAuth))
    flags.insert({{"client-cert-auth", "true"}, {"trusted-ca-file", trust}});
  if (builder.Get(spec::kEtcdPeerAuth)) {
    flags.insert({{"peer-client-cert-auth", "true"}, {"peer-trusted-ca-file", trust}});
  } else {
    // It must still know the peers that it dials.
    unit.environment["SSL_CERT_FILE"] = trust;
  }
}

}  // namespace

void DescribeEtcd(Builder& builder) {
  const model::Host& host = builder.host();
  const std::string folder = EtcdFolder(host);
  const std::string client_url = host.At(model::kEtcdClientPort).Url();
  const std::string peer_url = host.At(model::kEtcdPeerPort).Url();
  const std::string loopback_url = HostPort{"127.0.0.1", model::kEtcdClientPort}.Url();
  const HostPort gateway = model::LocalEtcd().address;
  const std::string trust = builder.AddTrust(model::Ca::kEtcd);
  const std::string server = builder.AddLeaf("etcd-server");
  const std::string peer = builder.AddLeaf("etcd-peer");
  const std::string agent = builder.AddLeaf(model::kAgentEtcdLeaf);

  builder.AddTlsPort(server, host.At(model::kEtcdClientPort));
  builder.AddTlsPort(peer, host.At(model::kEtcdPeerPort));

  // All that a restore takes is on the host before it is needed.
  builder.AddProgram("etcd", "etcdctl", Builder::kWhileRunning);
  builder.AddProgram("etcd", "etcdutl", Builder::kWhileRunning);
  if (builder.Get(spec::kEtcdRunAs) == "pod") builder.AddProgram("etcd", "etcd", Builder::kWhileRunning);
  builder.AddFile("etcdctl.env",
                  fmt::format("ETCDCTL_ENDPOINTS={}\nETCDCTL_CACERT={}\nETCDCTL_CERT={}\nETCDCTL_KEY={}\n",
                              loopback_url, trust, model::CertificatePath(agent), model::KeyPath(agent)),
                  Builder::kWhileRunning);

  const std::vector<std::string> metrics_urls = MetricsUrls(builder);
  Flags flags{
      {"name", host.name},
      {"data-dir", folder},
      {"listen-client-urls", client_url + "," + loopback_url},
      // On a port that it shares with HTTP, gRPC cannot stop in good order: calls under way get an error that
      // no client retries.
      {"listen-client-http-urls", gateway.Url()},
      {"advertise-client-urls", client_url},
      {"listen-peer-urls", peer_url},
      {"initial-advertise-peer-urls", peer_url},
      {"listen-metrics-urls", Join(metrics_urls, ",")},
      {"cert-file", model::CertificatePath(server)},
      {"key-file", model::KeyPath(server)},
      {"peer-cert-file", model::CertificatePath(peer)},
      {"peer-key-file", model::KeyPath(peer)},
  };
  if (const auto check = builder.Get(spec::kEtcdInitialCorruptCheck))
    flags["initial-corrupt-check"] = *check ? "true" : "false";
  if (builder.Get(spec::kEtcdTracingEnabled)) {
    flags.insert({{"enable-distributed-tracing", "true"}, {"distributed-tracing-instance-id", host.name}});
  }
  Unit unit{.description = "etcd",
            .service_lines =
                {"# With no data and no first-start file, etcd exits instead of forming an empty cluster.",
                 "Environment=ETCD_INITIAL_CLUSTER_STATE=existing",
                 fmt::format("Environment=ETCD_INITIAL_CLUSTER={}={}", host.name, peer_url),
                 fmt::format("EnvironmentFile=-{}", model::kEtcdFirstStartFile)},
            .environment = builder.Get(spec::kEtcdExtraEnv),
            .data_folders = {folder}};
  if (folder == model::kEtcdDataFolder) {
    unit.service_lines.insert(unit.service_lines.end(), {"StateDirectory=etcd", "StateDirectoryMode=0700"});
  }
  unit.service_lines.insert(unit.service_lines.end(), {"OOMScoreAdjust=-999", "IOSchedulingClass=best-effort",
                                                       "IOSchedulingPriority=0"});
  AddAuthentication(builder, trust, flags, unit);
  unit.command = Command(builder, flags, unit.environment);

  std::set<int> ports{gateway.port, model::kEtcdClientPort, model::kEtcdPeerPort};
  for (const std::string& url : metrics_urls) ports.insert(spec::PlainUrl::Parse(url)->server.port);
  AddServer(builder,
            {.release = "etcd", .run_as = spec::kEtcdRunAs, .unit = unit, .written_folders = {folder}},
            // A full database must not stop the change that gives it more room.
            LocalProbe(kMetricsPort, "/health?exclude=NOSPACE"), {ports.begin(), ports.end()});
}

}  // namespace slipway::render
