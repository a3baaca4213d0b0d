#include "base/text.h"
#include "doc/yaml.h"
#include "render/certificates.h"
#include "render/components.h"

namespace slipway::render {
namespace {

using doc::Object;
using model::Ca;

constexpr Duration kWatchGrace = 5s;
constexpr Duration kLongestRequest = 60s;

std::string AuthenticationConfig(const Release& release) {
  doc::Value conditions;
  for (const char* path : {"/healthz", "/livez", "/readyz"}) conditions.Append(Object({{"path", path}}));
  return doc::ToYaml(Object({{"apiVersion", release.authentication_api},
                             {"kind", "AuthenticationConfiguration"},
                             {"anonymous", Object({{"enabled", true}, {"conditions", conditions}})}}));
}

model::File EncryptionConfig() {
  return {.path = "encryption.yaml",
          .content = {{.text = R"(apiVersion: apiserver.config.k8s.io/v1
kind: EncryptionConfiguration
resources:
  - resources: [secrets]
    providers:
      - secretbox:
          keys:
            - name: key1
              secret: ")"},
                      {.reference = std::string(model::kEncryptionKeyValue)},
                      {.text = "\"\n"}},
          .mode = 0600};
}

void AddPair(Flags& flags, const std::string& certificate_flag, const std::string& key_flag,
             const std::string& leaf) {
  flags[certificate_flag] = model::CertificatePath(leaf);
  flags[key_flag] = model::KeyPath(leaf);
}

// Someone who turns on another plugin does not mean to turn NodeRestriction off.
spec::ExtraArgs WithNodeRestriction(spec::ExtraArgs extra) {
  const auto listed = [&](const std::string& flag) {
    return extra.contains(flag) && Contains(Split(Join(extra.at(flag), ","), ','), "NodeRestriction");
  };
  if (!listed("enable-admission-plugins") && !listed("disable-admission-plugins")) {
    extra["enable-admission-plugins"].emplace_back("NodeRestriction");
  }
  return extra;
}

}  // namespace

void DescribeApiServer(Builder& builder) {
  const model::Host& host = builder.host();
  const int port = builder.Get(spec::kApiServerPort);
  std::vector<std::string> etcd_urls;
  for (const HostPort& member : builder.AddressesOf(builder.cluster().etcd_hosts, model::kEtcdClientPort)) {
    etcd_urls.push_back(member.Url());
  }
  Flags flags{
      {"advertise-address", host.addresses.at(0).ToString()},
      {"bind-address", std::ranges::any_of(host.addresses, &IpAddress::is_v6) ? "::" : "0.0.0.0"},
      {"allow-privileged", "true"},
      {"profiling", "false"},
      {"authorization-mode", "Node,RBAC"},
      {"authentication-config",
       builder.AddFile("authentication.yaml", AuthenticationConfig(builder.cluster().release))},
      {"client-ca-file", builder.AddTrust(Ca::kKubernetes)},
      {"encryption-provider-config", builder.AddFile(EncryptionConfig())},
      {"etcd-servers", Join(etcd_urls, ",")},
      {"etcd-cafile", builder.AddTrust(Ca::kEtcd)},
      {"kubelet-certificate-authority", builder.AddTrust(Ca::kKubernetes)},
      {"kubelet-preferred-address-types", "InternalIP"},
      {"requestheader-client-ca-file", builder.AddTrust(Ca::kFrontProxy)},
      {"requestheader-allowed-names", std::string(kFrontProxyUser)},
      {"requestheader-username-headers", "X-Remote-User"},
      {"requestheader-group-headers", "X-Remote-Group"},
      {"requestheader-extra-headers-prefix", "X-Remote-Extra-"},
      // Not the endpoint, so that tokens outlive a change of it.
      {"service-account-issuer", "https://kubernetes.default.svc." + builder.Get(spec::kNetworkDnsDomain)},
      {"service-account-key-file",
       builder.AddValue("service-account.pub", model::kServiceAccountPublicValue, 0644)},
      {"service-account-signing-key-file",
       builder.AddValue("service-account.key", model::kServiceAccountKeyValue, 0600)},
      {"service-cluster-ip-range", Join(Spelt(builder.Get(spec::kNetworkServices)), ",")},
      {"shutdown-send-retry-after", "true"},
      {"shutdown-watch-termination-grace-period", FormatDuration(kWatchGrace)},
      {"tls-min-version", "VersionTLS12"},
  };
  AddPair(flags, "tls-cert-file", "tls-private-key-file", builder.AddLeaf("api-server"));
  AddPair(flags, "etcd-certfile", "etcd-keyfile", builder.AddLeaf("api-etcd-client"));
  AddPair(flags, "kubelet-client-certificate", "kubelet-client-key", builder.AddLeaf("api-kubelet-client"));
  AddPair(flags, "proxy-client-cert-file", "proxy-client-key-file", builder.AddLeaf("front-proxy-client"));
  builder.AddLeaf(model::kAgentApiLeaf);
  builder.AddFeatureGates(flags);

  const Duration stop = builder.Get(spec::kApiServerShutdownDelay) + kWatchGrace + kLongestRequest + 10s;
  builder.AddService({.description = "Kubernetes API server",
                      .command = builder.Command(builder.AddProgram("kubernetes", model::kApiServer), flags,
                                                 WithNodeRestriction(builder.Get(spec::kApiServerExtraArgs))),
                      .after = {"etcd.service"},
                      .service_lines = {fmt::format("TimeoutStopSec={}", stop / 1s), "OOMScoreAdjust=-998"},
                      .confined = true},
                     {.path = "/readyz", .endpoint = model::LocalApiServer(port)}, {port});
}

}  // namespace slipway::render
