#include <algorithm>

#include "doc/codec.h"
#include "model/daemon_config.h"
#include "render/components.h"

namespace slipway::render {

void DescribeVirtualAddress(Builder& builder) {
  const IpAddress address = *builder.Get(spec::kApiServerVirtualAddress);
  const auto of_its_family = [&](const model::Host& host) {
    const auto found = std::ranges::find(host.addresses, address.family(), &IpAddress::family);
    return found == host.addresses.end() ? host.addresses.at(0) : *found;
  };
  model::VirtualAddressConfig config{.address = address,
                                     .own = of_its_family(builder.host()),
                                     .api = builder.host().At(builder.Get(spec::kApiServerPort)),
                                     .trust_file = builder.AddTrust(model::Ca::kKubernetes),
                                     .epoch = builder.cluster().layout.epoch};
  for (const model::Host* peer : builder.cluster().control_hosts) {
    config.peers.push_back(of_its_family(*peer));
    builder.Note("pools", config.peers.back().ToString());
  }
  // Peers come and go with no restart. The address is also in the unit, so that another one means a restart.
  const std::string file =
      builder.AddFile("config.json", doc::ToPrettyJson(doc::Encode(config)), Builder::kWhileRunning);
  builder.AddService(
      {.description = "Slipway's virtual address " + address.ToString(),
       .command = {model::In(model::kBinFolder, "slipway"), "node", "address", file},
       .after = {"kube-apiserver.service"},
       .service_lines = {"RuntimeDirectory=slipway-address", "OOMScoreAdjust=-999", "Nice=-10"},
       .confined = true},
      {.kind = model::ProbeKind::kFile, .path = std::string(model::kVirtualAddressReadyFile)}, {});
}

}  // namespace slipway::render
