// What the add-ons of the catalogue need of the rest of the file.
#include "base/text.h"
#include "spec/addon_options.h"
#include "spec/addons.h"
#include "spec/cross_checks.h"
#include "spec/suggest.h"

namespace slipway::spec {
namespace {

class CatalogChecker {
 public:
  CatalogChecker(const Draft& draft, const Census& census, Diagnostics& out)
      : draft_(draft), census_(census), out_(out) {}

  void Check() {
    if (const Given* addons = draft_.Find("addons"); addons != nullptr && !addons->bad) {
      for (const Given& addon : addons->children) CheckMembers(addon);
    }
    CheckPodNetwork();
    CheckLocalDns();
    CheckIngress();
    CheckMetalLb();
    CheckCloudControllers();
    CheckCephClient();
    CheckRegistry();
  }

 private:
  // Null unless the file lists it and does not turn it off.
  const Given* On(std::string_view name) const {
    const Given* addon = draft_.Find(fmt::format("addons.{}", name));
    if (addon == nullptr || addon->bad) return nullptr;
    const Given* enabled = addon->Child("enabled");
    return enabled == nullptr || (!enabled->bad && enabled->leaf.flag()) ? addon : nullptr;
  }

  bool Is(const Setting<std::string>& setting, std::string_view value) const {
    const auto known = draft_.Get(setting);
    return known && known->value == value;
  }
  bool IsNot(const Setting<std::string>& setting, std::string_view value) const {
    return draft_.Get(setting) && !Is(setting, value);
  }

  void Refuse(const Given& addon, const Given& at, std::string_view message, std::string_view hint) {
    out_.AddError(at.key, fmt::format("addons.{}: {}", addon.name, message), std::string(hint));
  }
  void Warn(const Given& addon, std::string_view message, std::string_view hint) {
    out_.Add({Severity::kWarning, addon.key, fmt::format("addons.{}: {}", addon.name, message),
              std::string(hint)});
  }

  void CheckMembers(const Given& addon) {
    for (const Given& member : addon.children) {
      const std::vector<std::string> takers = AddonsTaking(member.name);
      if (!takers.empty() && !Contains(takers, addon.name)) {
        Refuse(addon, member, fmt::format("{} is only for {}", member.name, Alternatives(takers)),
               "remove it; a chart's own settings go under `values`");
      }
    }
    const CatalogEntry* entry = FindInCatalog(addon.name);
    if (entry == nullptr || On(addon.name) == nullptr) return;
    if (!entry->warning.empty()) Warn(addon, entry->warning, "");
    const Given* space = addon.Child("namespace");
    if (space != nullptr && !space->bad && space->leaf.text() != entry->space &&
        Contains(Words("calico nodeLocalDns awsCcm gcpCcm"), addon.name))
      Refuse(addon, *space, fmt::format("it works only in the namespace {}", entry->space), "remove this");
  }

  void CheckPodNetwork() {
    for (const std::string& name : Words("cilium calico calicoCrds flannel")) {
      const std::string plugin = name == "calicoCrds" ? "calico" : name;
      if (const Given* addon = On(name); addon != nullptr && IsNot(kNetworkPlugin, plugin)) {
        Refuse(*addon, *addon, "it is not the cluster's pod network",
               fmt::format("set network.plugin to {}, or remove this", plugin));
      }
    }
    const bool flannel = Is(kNetworkPlugin, "flannel") && Is(kNetworkEncryption, "none");
    if (!Is(kNetworkRouting, "direct")) return;
    if (census_.provider == "hetzner" && (flannel || Is(kNetworkPlugin, "calico"))) {
      out_.AddError(draft_.Get(kNetworkRouting)->where(),
                    fmt::format("{} routes directly only between hosts on one link, which Hetzner's are not",
                                draft_.Get(kNetworkPlugin)->value),
                    "set network.routing to vxlan, or network.plugin to cilium or builtin");
    } else if (const Given* mtu = draft_.Find(kNetworkMtu.path); flannel && mtu != nullptr && !mtu->bad) {
      out_.AddError(mtu->key, "network.mtu has no effect on flannel's direct routing, which takes the link's",
                    "remove it");
    }
  }

  void CheckLocalDns() {
    const Given* addon = On("nodeLocalDns");
    const auto services = draft_.Get(kNetworkServices);
    if (addon == nullptr || !services || !Is(kNetworkPlugin, "cilium")) return;
    if (!draft_.UsesOf(kKubeletClusterDns).empty()) return;
    Warn(*addon, "Cilium sends what pods ask the DNS Service past the cache",
         fmt::format("set kubelet.clusterDns to {}", LocalDnsAddress(services->value.at(0).family())));
  }

  void CheckIngress() {
    const auto on_host_ports = [&](std::string_view name) {
      const Given* expose = On(name) != nullptr ? On(name)->Child("expose") : nullptr;
      return On(name) != nullptr && (expose == nullptr || expose->leaf.text() == "hostPorts");
    };
    if (on_host_ports("traefik") && on_host_ports("ingressNginx")) {
      Refuse(*On("ingressNginx"), *On("ingressNginx"), "traefik has ports 80 and 443 of the workers",
             "give one of them `expose: loadBalancer`");
    }
  }

  void CheckMetalLb() {
    const Given* addon = On("metallb");
    if (addon == nullptr || addon->has_unknown_keys) return;
    const Given* addresses = addon->Child("addresses");
    if (addresses == nullptr) {
      if (addon->Child("manifests") == nullptr)
        Warn(*addon, "it has no addresses to give", "add `addresses`, or a pool of your own in `manifests`");
      return;
    }
    if (addresses->bad) return;
    if (census_.provider == "hetzner") {
      return Refuse(*addon, *addresses, "Hetzner's network has no ARP to announce addresses by",
                    "use hcloudCcm, or machines.hetzner.ingressLoadBalancers");
    }
    std::vector<std::pair<std::string, IpRange>> taken = TakenRanges();
    for (const IpRange& range : kAddonAddresses.decode(addresses->Canonical())) {
      const auto clash =
          std::ranges::find_if(taken, [&](const auto& use) { return use.second.Overlaps(range); });
      if (clash != taken.end()) {
        Refuse(*addon, *addresses, fmt::format("{} overlaps {}", range.ToString(), clash->first),
               "give it addresses that nothing else has");
      }
      taken.emplace_back(range.ToString(), range);
    }
  }

  std::vector<std::pair<std::string, IpRange>> TakenRanges() const {
    std::vector<std::pair<std::string, IpRange>> taken;
    for (const auto* setting : {&kNetworkPods, &kNetworkServices}) {
      const auto ranges = draft_.Get(*setting);
      if (!ranges) continue;
      for (const IpRange& range : ranges->value) taken.emplace_back(setting->path, range);
    }
    const auto take = [&](std::string_view whose, const IpAddress& address) {
      taken.emplace_back(whose, IpRange::Around(address, address.bits()));
    };
    for (const ListedHost& host : census_.listed) {
      for (const IpAddress& address : kPoolHostAddress.decode(host.addresses->Canonical()))
        take("the address of " + host.label, address);
    }
    if (const auto floating = draft_.Get(kApiServerVirtualAddress); floating && floating->value)
      take(kApiServerVirtualAddress.path, *floating->value);
    return taken;
  }

  void CheckCloudControllers() {
    const Given* first = nullptr;
    for (const std::string& name : Words("hcloudCcm awsCcm gcpCcm")) {
      const Given* addon = On(name);
      if (addon == nullptr) continue;
      if (first != nullptr) {
        Refuse(*addon, *addon, first->name + " is the cluster's cloud controller", "keep one of them");
      } else if (census_.provider && (census_.provider == "hetzner") != (name == "hcloudCcm")) {
        Refuse(*addon, *addon, "it is not for provider " + *census_.provider, "remove it");
      } else if (IsNot(kKubernetesCloudProvider, "external")) {
        Refuse(*addon, *addon, "a cloud controller sets up only the nodes that wait for one",
               "set kubernetes.cloudProvider to external, when the cluster is created");
      }
      first = addon;
    }
  }

  void CheckCephClient() {
    const Given* addon = On("cephClient");
    if (addon == nullptr) return;
    const bool flatcar =
        !draft_.UsesOf(kHetznerFlatcarSnapshot).empty() ||
        std::ranges::any_of(draft_.UsesOf(kOsFamily), [&](const Use* use) {
          return use->pool.empty() || Contains(census_.node_pools, draft_.Find("pools." + use->pool));
        });
    if (flatcar) {
      Refuse(*addon, *addon, "Flatcar has no package manager",
             "remove it: cephRbd and cephFs bring their own client");
    }
  }

  void CheckRegistry() {
    const Given* addon = On("registry");
    if (addon == nullptr || addon->has_unknown_keys) return;
    if (const auto services = draft_.Get(kNetworkServices); services && !services->value.at(0).At(6))
      return Refuse(*addon, *addon, "network.services has no room for its address", "use a larger range");
    const auto is_on = [&](const std::string& name) { return On(name) != nullptr; };
    if (addon->Child("values") == nullptr && addon->Child("needs") == nullptr &&
        std::ranges::none_of(Words(FindInCatalog("registry")->needs), is_on)) {
      Warn(*addon, "no add-on here gives it a volume",
           "turn one on, such as localVolumes, unless the cluster has a default StorageClass");
    }
    if (addon->Child("secretValues") != nullptr) return;
    Warn(*addon, "every pod may push to it and pull from it",
         "give it logins: secretValues: [{key: secrets.htpasswd, value: {file: PATH}}]");
  }

  const Draft& draft_;
  const Census& census_;
  Diagnostics& out_;
};

}  // namespace

void CheckCatalog(const Draft& draft, const Census& census, Diagnostics& out) {
  CatalogChecker(draft, census, out).Check();
}

}  // namespace slipway::spec
