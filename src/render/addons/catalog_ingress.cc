// How requests get into the cluster: ingress controllers, their certificates and their addresses.
#include "base/text.h"
#include "render/addons/catalog_parts.h"
#include "render/builder.h"
#include "render/tolerations.h"
#include "spec/hetzner.h"

namespace slipway::render {
namespace {

using doc::Array;
using doc::Object;

struct Entrance {
  bool host_ports = false;
  std::vector<std::string> proxies;    // Ranges that speak the PROXY protocol.
  std::optional<std::string> address;  // Of the first load balancer in front of the host ports.
};

Entrance EntranceOf(AddonDraft& draft) {
  Entrance entrance{.host_ports = draft.Own(spec::kAddonExpose) == "hostPorts",
                    .proxies = Spelt(draft.Own(spec::kAddonProxyProtocolFrom))};
  const std::optional<model::Cloud>& cloud = draft.cluster().layout.cloud;
  if (!cloud || !entrance.host_ports) return entrance;
  const spec::Records balancers = draft.Get(spec::kHetznerIngressBalancers);
  if (balancers.empty()) return entrance;
  const model::LoadBalancer& first =
      cloud->balancers.at(spec::BalancerNamedBy(balancers.front(), false).Key());
  entrance.address = (first.is_public ? first.public_addresses.at(0) : first.address).ToString();
  if (draft.Get(spec::kHetznerProxyProtocol)) {
    const std::optional<IpRange> given = draft.Get(spec::kHetznerIngressSubnet);
    const IpRange network = draft.Get(spec::kHetznerNetworkRange);
    entrance.proxies.push_back(
        (given ? given : spec::DefaultSubnet(spec::kHetznerIngressSubnet, network))->ToString());
  }
  return entrance;
}

std::vector<std::string> ServiceFamilies(AddonDraft& draft) {
  std::vector<std::string> families;
  for (const IpRange& range : draft.Get(spec::kNetworkServices))
    families.emplace_back(range.is_v6() ? "IPv6" : "IPv4");
  return families;
}

doc::Value HttpSolver(AddonDraft& draft) {
  doc::Value ingress = Object();
  if (draft.Has("traefik")) {
    ingress.Set("ingressClassName", "traefik");
  } else if (draft.Has("ingressNginx")) {
    ingress.Set("ingressClassName", "nginx");
  }
  if (const auto taints = UnavoidableTaints(draft.cluster(), draft.reader()); !taints.empty())
    ingress.Member("podTemplate").Member("spec").Set("tolerations", Tolerating(taints));
  return Object({{"http01", Object({{"ingress", std::move(ingress)}})}});
}

}  // namespace

void DeriveTraefik(AddonDraft& draft) {
  const Entrance entrance = EntranceOf(draft);
  draft.Set("global.checkNewVersion", false);
  draft.Set("priorityClassName", "system-cluster-critical");
  draft.Set("service.spec.type", entrance.host_ports ? "ClusterIP" : "LoadBalancer");
  if (ServiceFamilies(draft).size() > 1) draft.Set("service.spec.ipFamilyPolicy", "PreferDualStack");
  Tolerate(draft, {"tolerations"});
  if (!entrance.proxies.empty()) {
    draft.Set("ports.web.proxyProtocol.trustedIPs", entrance.proxies);
    draft.Set("ports.websecure.proxyProtocol.trustedIPs", entrance.proxies);
  }
  if (!entrance.host_ports) {
    draft.Set("deployment.replicas", Replicas(draft));
    draft.Set("podDisruptionBudget", Object({{"enabled", true}, {"maxUnavailable", 1}}));
    return;
  }
  draft.Set("deployment.kind", "DaemonSet");
  draft.Set("ports.web.hostPort", 80);
  draft.Set("ports.websecure.hostPort", 443);
  // A new pod cannot start beside the one that has the ports.
  draft.Set("updateStrategy.rollingUpdate", Object({{"maxUnavailable", 1}, {"maxSurge", 0}}));
  draft.Set("providers.kubernetesIngress.publishedService.enabled", false);
  if (entrance.address) draft.Set("providers.kubernetesIngress.ingressEndpoint.ip", *entrance.address);
}

void DeriveIngressNginx(AddonDraft& draft) {
  const Entrance entrance = EntranceOf(draft);
  const std::vector<std::string> families = ServiceFamilies(draft);
  draft.Set("controller.priorityClassName", "system-cluster-critical");
  draft.Set("controller.ingressClassResource.default", !draft.Has("traefik"));
  draft.Set("controller.service",
            Object({{"type", entrance.host_ports ? "ClusterIP" : "LoadBalancer"},
                    {"ipFamilies", families},
                    {"ipFamilyPolicy", families.size() > 1 ? "PreferDualStack" : "SingleStack"}}));
  Tolerate(draft, {"controller.tolerations", "controller.admissionWebhooks.patch.tolerations"});
  if (!entrance.proxies.empty()) {
    draft.Set("controller.config",
              Object({{"use-proxy-protocol", "true"}, {"proxy-real-ip-cidr", Join(entrance.proxies, ",")}}));
  }
  if (!entrance.host_ports) return draft.Set("controller.replicaCount", Replicas(draft));
  draft.Set("controller.kind", "DaemonSet");
  draft.Set("controller.hostPort.enabled", true);
  draft.Set("controller.publishService.enabled", false);
  if (entrance.address) draft.Set("controller.extraArgs.publish-status-address", *entrance.address);
}

void DeriveCertManager(AddonDraft& draft) {
  draft.Set("crds.enabled", true);
  Tolerate(draft,
           {"tolerations", "webhook.tolerations", "cainjector.tolerations", "startupapicheck.tolerations"});
  if (!draft.Own(spec::kAcmeEnabled)) return;
  for (const auto& [name, server] : draft.Own(spec::kAcmeIssuers)) {
    doc::Value acme = Object({{"server", server},
                              {"privateKeySecretRef", Object({{"name", name + "-account"}})},
                              {"solvers", Array({HttpSolver(draft)})}});
    if (const auto email = draft.Own(spec::kAcmeEmail)) acme.Set("email", *email);
    draft.addon().after.push_back(ObjectOfKind("cert-manager.io/v1", "ClusterIssuer", name,
                                               Object({{"spec", Object({{"acme", acme}})}})));
  }
}

void DeriveMetalLb(AddonDraft& draft) {
  // It is for BGP.
  draft.Set("frrk8s.enabled", false);
  Tolerate(draft, {"controller.tolerations", "speaker.tolerations"});
  const std::vector<std::string> addresses = Spelt(draft.Own(spec::kAddonAddresses));
  if (addresses.empty()) return;
  const auto add = [&](std::string_view kind, doc::Value spec) {
    const doc::Value metadata = Object({{"namespace", draft.addon().space}});
    draft.addon().after.push_back(ObjectOfKind("metallb.io/v1beta1", kind, "slipway",
                                               Object({{"metadata", metadata}, {"spec", std::move(spec)}})));
  };
  add("IPAddressPool", Object({{"addresses", addresses}}));
  add("L2Advertisement", Object({{"ipAddressPools", Array({"slipway"})}}));
}

}  // namespace slipway::render
