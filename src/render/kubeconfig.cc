#include "render/kubeconfig.h"

#include "base/text.h"

namespace slipway::render {

using doc::Array, doc::Object;

doc::Value Kubeconfig(const std::string& cluster_name, const std::string& user_name,
                      const doc::Value& cluster, const doc::Value& user, const std::string& context_name) {
  const doc::Value context = Object({{"cluster", cluster_name}, {"user", user_name}});
  return Object({{"apiVersion", "v1"},
                 {"kind", "Config"},
                 {"clusters", Array({Object({{"name", cluster_name}, {"cluster", cluster}})})},
                 {"users", Array({Object({{"name", user_name}, {"user", user}})})},
                 {"contexts", Array({Object({{"name", context_name}, {"context", context}})})},
                 {"current-context", context_name}});
}

HostPort ApiAddressForPeople(const spec::Spec& spec, const model::Host& server) {
  const int port = spec.Get(spec::kApiServerPort);
  spec::Reader reader(spec);
  const std::optional<IpAddress> floating = spec.Get(spec::kApiServerVirtualAddress);
  return spec::ApiEndpoint(reader).value_or(floating ? HostPort{floating->ToString(), port}
                                                     : server.At(port));
}

doc::Value EmbeddedCluster(const spec::Spec& spec, const HostPort& server, const std::string& trust) {
  doc::Value cluster = Object({{"server", server.Url()}, {"certificate-authority-data", Base64(trust)}});
  // The server's own name may bring a named certificate, which is not from the cluster's CA.
  // And a cloud server's public address is in no certificate.
  const bool bare_server =
      spec.Get(spec::kMachinesProvider) == "hetzner" && spec.Get(spec::kHetznerApiBalancers).empty();
  if (!spec.Get(spec::kApiServerNamedCertificates).empty() || bare_server)
    cluster.Set("tls-server-name", "kubernetes");
  return cluster;
}

doc::Value EmbeddedUser(const std::string& certificate, const std::string& key) {
  return Object({{"client-certificate-data", Base64(certificate)}, {"client-key-data", Base64(key)}});
}

}  // namespace slipway::render
