#include "doc/codec.h"
#include "model/daemon_config.h"
#include "render/cloud.h"
#include "render/components.h"

namespace slipway::render {

void DescribeApiProxy(Builder& builder) {
  const int port = builder.Get(spec::kApiServerPort);
  // While no server is ready, the proxy tries any that it lists.
  std::vector<const model::Host*> servers = builder.cluster().control_hosts;
  std::erase_if(servers, [&](const model::Host* host) {
    return builder.cluster().layout.left_behind.contains(host->name);
  });
  model::ProxyConfig config{.listen = {"127.0.0.1", model::kApiProxyPort},
                            .servers = builder.AddressesOf(servers, port)};
  if (builder.kind().Has(model::Role::kControlPlane)) config.preferred = builder.host().At(port);
  if (std::string name = model::EpochName(builder.cluster().layout.epoch); !name.empty())
    config.server_name = std::move(name);
  const std::optional<model::Cloud>& cloud = builder.cluster().layout.cloud;
  if (cloud && builder.Get(spec::kHetznerHostsUseBalancer)) {
    builder.Get(spec::kHetznerApiBalancers);
    const std::string& location = cloud->servers.at(builder.host().name).location;
    config.servers = {{ApiBalancerFor(builder.cluster().spec, *cloud, location).address.ToString(), port}};
    config.through_balancer = true;
    // The API servers may not yet have a new load balancer's address in their certificates.
    if (!config.server_name) config.server_name = "kubernetes";
  }
  // A restart would cut every connection to the API, so the proxy reads both of its files as it runs.
  config.trust_file = builder.AddFile({.path = "kubernetes-ca.crt",
                                       .content = {{.reference = TrustValue(model::Ca::kKubernetes)}},
                                       .restarts = false});
  const std::string file =
      builder.AddFile("config.json", doc::ToPrettyJson(doc::Encode(config)), Builder::kWhileRunning);
  builder.AddService({.description = "Slipway's local proxy to the Kubernetes API",
                      .command = {model::In(model::kBinFolder, "slipway"), "node", "proxy", file},
                      .service_lines = {"OOMScoreAdjust=-999"},
                      .confined = true},
                     {.kind = model::ProbeKind::kTcp, .endpoint = model::Endpoint{config.listen}},
                     {model::kApiProxyPort});
}

}  // namespace slipway::render
