// The agent itself, what Kubernetes needs of the kernel, and what the user asks of the operating system.
#include "base/text.h"
#include "doc/codec.h"
#include "model/boot.h"
#include "model/kernel_files.h"
#include "render/components.h"
#include "render/outbound_proxy.h"
#include "spec/addons.h"

namespace slipway::render {
namespace {

void AddNodeKernelSettings(Builder& builder) {
  model::Component& component = builder.component();
  component.modules = {"overlay", "bridge", "br_netfilter", "nf_conntrack"};
  for (const IpRange& pods : builder.Get(spec::kNetworkPods)) {
    component.sysctls[pods.is_v6() ? "net.ipv6.conf.all.forwarding" : "net.ipv4.ip_forward"] = "1";
    // Without it, a Service's reply to a pod on the same bridge is not translated back.
    component.sysctls[pods.is_v6() ? "net.bridge.bridge-nf-call-ip6tables"
                                   : "net.bridge.bridge-nf-call-iptables"] = "1";
  }
}

}  // namespace

void DescribeBase(Builder& builder) {
  builder.AddProgram("slipway", "slipway", Builder::kWhileRunning);
  if (builder.kind().is_node()) AddNodeKernelSettings(builder);

  model::Component& component = builder.component();
  for (const auto& [name, value] : builder.Get(spec::kOsSysctls))
    component.sysctls[name] = Join(Words(value), " ");
  for (const std::string& module : builder.reader().Union(spec::kOsModules)) {
    if (!Contains(component.modules, module)) component.modules.push_back(module);
  }
  std::string sysctls;
  for (const auto& [name, value] : component.sysctls) sysctls += fmt::format("{} = {}\n", name, value);
  if (!sysctls.empty()) builder.AddFile(std::string(model::kSysctlFile), sysctls, Builder::kWhileRunning);
  if (!component.modules.empty()) {
    builder.AddFile(std::string(model::kModulesFile), Join(component.modules, "\n") + "\n",
                    Builder::kWhileRunning);
  }

  component.packages = builder.reader().Union(spec::kOsPackages);
  if (builder.kind().is_node() && spec::IsEnabled(builder.cluster().spec, "cephClient")) {
    builder.Note("addons.cephClient", "on");
    if (!Contains(component.packages, "ceph-common")) component.packages.emplace_back("ceph-common");
  }
  // Nobody has had a chance to install it on a server that Slipway makes.
  const std::optional<model::Cloud>& cloud = builder.cluster().layout.cloud;
  if (cloud && builder.kind().is_node() && cloud->servers.at(builder.host().name).login == "root") {
    const std::string firewall = builder.Get(spec::kKubeProxyMode);
    if (!Contains(component.packages, firewall)) component.packages.push_back(firewall);
  }
  if (auto proxy = component.packages.empty() ? std::vector<model::Piece>() : ProxyEnvironment(builder, {});
      !proxy.empty()) {
    builder.AddFile({std::string(model::kPackageEnvironmentFile), std::move(proxy), 0600, false});
  }
  // A signer installs new machines with no operator, and so needs all that the file names.
  const spec::Spec& spec = builder.cluster().spec;
  if (builder.kind().signs && spec.Get(spec::kMachinesProvider) == "boot" &&
      (!spec.OutsideTexts().empty() || !spec.absent().empty()))
    builder.AddFile({std::string(model::kOutsideFile),
                     {builder.GiveText("machines.boot", "", doc::ToJson(doc::Encode(spec.OutsideTexts())))},
                     0600,
                     false});
  builder.TakeUsersFiles();
}

}  // namespace slipway::render
