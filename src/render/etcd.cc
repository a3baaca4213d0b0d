#include "render/components.h"

namespace slipway::render {

void DescribeEtcd(Builder& builder) {
  constexpr int kMetricsPort = 2381;
  const model::Host& host = builder.host();
  const std::string client_url = host.At(model::kEtcdClientPort).Url();
  const std::string peer_url = host.At(model::kEtcdPeerPort).Url();
  const std::string loopback_url = model::LocalEtcd().address.Url();
  const std::string trust = builder.AddTrust(model::Ca::kEtcd);
  const std::string server = builder.AddLeaf("etcd-server");
  const std::string peer = builder.AddLeaf("etcd-peer");
  const std::string agent = builder.AddLeaf(model::kAgentEtcdLeaf);

  builder.AddProgram("etcd", "etcdctl", Builder::kWhileRunning);
  builder.AddFile("etcdctl.env",
                  fmt::format("ETCDCTL_ENDPOINTS={}\nETCDCTL_CACERT={}\nETCDCTL_CERT={}\nETCDCTL_KEY={}\n",
                              loopback_url, trust, model::CertificatePath(agent), model::KeyPath(agent)),
                  Builder::kWhileRunning);

  const Flags flags{
      {"name", host.name},
      {"data-dir", std::string(model::kEtcdDataFolder)},
      {"listen-client-urls", client_url + "," + loopback_url},
      {"advertise-client-urls", client_url},
      {"listen-peer-urls", peer_url},
      {"initial-advertise-peer-urls", peer_url},
      {"listen-metrics-urls", HostPort{"127.0.0.1", kMetricsPort}.Url("http")},
      {"client-cert-auth", "true"},
      {"trusted-ca-file", trust},
      {"cert-file", model::CertificatePath(server)},
      {"key-file", model::KeyPath(server)},
      {"peer-client-cert-auth", "true"},
      {"peer-trusted-ca-file", trust},
      {"peer-cert-file", model::CertificatePath(peer)},
      {"peer-key-file", model::KeyPath(peer)},
      {"snapshot-count", "10000"},
  };
  builder.AddService(
      {.description = "etcd",
       .command =
           builder.Command(builder.AddProgram("etcd", "etcd"), flags, builder.Get(spec::kEtcdExtraArgs)),
       .service_lines =
           {"# With no data and no first-start file, etcd exits instead of forming an empty cluster.",
            "Environment=ETCD_INITIAL_CLUSTER_STATE=existing",
            fmt::format("Environment=ETCD_INITIAL_CLUSTER={}={}", host.name, peer_url),
            fmt::format("EnvironmentFile=-{}", model::kEtcdFirstStartFile), "StateDirectory=etcd",
            "StateDirectoryMode=0700", "OOMScoreAdjust=-999", "IOSchedulingClass=best-effort",
            "IOSchedulingPriority=0"},
       .confined = true},
      // A full database must not stop the change that gives it more room.
      LocalProbe(kMetricsPort, "/health?exclude=NOSPACE"),
      {model::kEtcdClientPort, model::kEtcdPeerPort, kMetricsPort});
}

}  // namespace slipway::render
