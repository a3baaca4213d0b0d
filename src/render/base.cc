// The agent itself, and what Kubernetes needs of the kernel.
#include "base/text.h"
#include "model/kernel_files.h"
#include "render/components.h"

namespace slipway::render {

void DescribeBase(Builder& builder) {
  builder.AddProgram("slipway", "slipway", Builder::kWhileRunning);
  if (!builder.host().is_node()) return;

  model::Component& component = builder.component();
  component.modules = {"overlay", "bridge", "br_netfilter", "nf_conntrack"};
  for (const IpRange& pods : builder.Get(spec::kNetworkPods)) {
    component.sysctls[pods.is_v6() ? "net.ipv6.conf.all.forwarding" : "net.ipv4.ip_forward"] = "1";
    // Without it, a Service's reply to a pod on the same bridge is not translated back.
    component.sysctls[pods.is_v6() ? "net.bridge.bridge-nf-call-ip6tables"
                                   : "net.bridge.bridge-nf-call-iptables"] = "1";
  }
  std::string sysctls;
  for (const auto& [name, value] : component.sysctls) sysctls += fmt::format("{} = {}\n", name, value);
  builder.AddFile(std::string(model::kSysctlFile), sysctls, Builder::kWhileRunning);
  builder.AddFile(std::string(model::kModulesFile), Join(component.modules, "\n") + "\n",
                  Builder::kWhileRunning);
}

}  // namespace slipway::render
