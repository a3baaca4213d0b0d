// What provider hetzner needs of the rest of the file, and those of its limits that are known beforehand.
#include "base/text.h"
#include "spec/cross_checks.h"
#include "spec/hetzner.h"

namespace slipway::spec {
namespace {

constexpr size_t kMostRules = 50;
constexpr size_t kMostRangesInRule = 100;
constexpr size_t kMostRangesInFirewall = 500;

std::span<const Given> ItemsOf(const Given* list) {
  return list != nullptr && !list->bad ? std::span<const Given>(list->children) : std::span<const Given>();
}

void RefuseHetznerKeys(const Draft& draft, const std::string& provider, Diagnostics& out) {
  const auto keys = std::to_array<const Declaration*>(
      {&kPoolType, &kPoolLocations, &kPoolPublicAddress, &kPoolVolumes, &kPoolHostType, &kPoolHostLocation});
  for (const Use& use : draft.uses()) {
    if (!Contains(keys, &use.setting)) continue;
    out.AddError(use.given.key, fmt::format("{} has no effect with provider {}", use.key, provider),
                 "set machines.provider to hetzner, or remove it");
  }
}

class HetznerChecker {
 public:
  HetznerChecker(const Draft& draft, const Census& census, Diagnostics& out)
      : draft_(draft), census_(census), out_(out) {}

  void Check() {
    CheckOtherSettings();
    for (const Given& pool : ItemsOf(draft_.Find("pools"))) {
      may_have_workers_ |= pool.bad;
      if (pool.bad) continue;
      CheckPool(pool);
      CheckVolumes(pool);
    }
    CheckBalancers(kHetznerApiBalancers, kHetznerApiSubnet, "api");
    CheckBalancers(kHetznerIngressBalancers, kHetznerIngressSubnet, "ingress");
    if (!may_have_workers_ && members_[&kHetznerIngressSubnet].members > 0)
      Refuse(kHetznerIngressBalancers, "would have no targets, since no pool has the role worker",
             "give one that role");
    CheckCounts();
    CheckFirewall();
    CheckHetznerNetwork(draft_, members_, out_);
  }

 private:
  void Refuse(const Declaration& setting, std::string_view why, const std::string& hint) {
    for (const Use* use : draft_.UsesOf(setting))
      out_.AddError(use->given.key, fmt::format("{} {}", use->key, why), hint);
  }

  void CheckOtherSettings() {
    if (draft_.Find("machines.hetzner") == nullptr && !draft_.InDoubt("machines.hetzner")) {
      out_.AddError(draft_.Find(kMachinesProvider.path)->where,
                    "provider hetzner needs machines.hetzner.sshKeys",
                    "list the names of the project's SSH keys that may log in");
    }
    Refuse(kMachinesSshPort, "has no effect with provider hetzner, whose servers listen on port 22",
           "remove it");
    Refuse(kMachinesSshKnownHostsFile, "has no effect with provider hetzner, which keeps host keys in labels",
           "remove it; for a jump host, set UserKnownHostsFile in your ssh config");
    if (const auto user = draft_.Get(kMachinesSshUser);
        user && user->value && *user->value != "root" && *user->value != "core")
      Refuse(kMachinesSshUser, "names no account of a new server",
             "remove it: the login is root, or core on Flatcar");
    Refuse(kPoolHostSshAddress, "has no effect with provider hetzner", "remove it");
    Refuse(kApiServerVirtualAddress, "cannot float on a Hetzner network, which has no ARP",
           "use machines.hetzner.apiLoadBalancers");
    if (draft_.Find(kHetznerFlatcarSnapshot.path) != nullptr)
      Refuse(kHetznerImage, "has no effect beside flatcarSnapshot", "keep one of them");
    if (const auto groups = draft_.Get(kHetznerPlacementGroups); groups && !groups->value)
      Refuse(kHetznerExistingPlacementGroup, "has no effect, since placementGroups is false",
             "keep one of them");
    if (const auto id = draft_.Get(kId); id && id->value) {
      const std::string& text = *id->value;
      if (text.size() > kLongestCloudName || text.starts_with('-') || text.ends_with('-'))
        Refuse(kId, "cannot be the value of a Hetzner label",
               "use at most 63 characters, with no dash at either end");
    }
  }

  void CheckName(const std::string& name, SourceRange where) {
    const auto domain = draft_.Get(kHetznerDomain);
    if (!domain || !domain->value || name.size() + 1 + domain->value->size() <= kLongestCloudName) return;
    out_.AddError(
        where, fmt::format("the name {} is too long for Hetzner", Quoted(name + "." + *domain->value)),
        fmt::format("the limit is {} characters: shorten it or machines.hetzner.domain", kLongestCloudName));
  }

  void CheckPool(const Given& pool) {
    const Given* roles = pool.Child("roles");
    const bool works = roles != nullptr && roles->Canonical().texts() == std::vector<std::string>{"worker"};
    SubnetUse& subnet = members_[works ? &kHetznerWorkerSubnet : &kHetznerControlSubnet];
    const std::span<const Given> hosts = ItemsOf(pool.Child("hosts"));
    size_t size = hosts.size();
    if (const Given* count = pool.Child("count"); count != nullptr && !count->bad) {
      size = static_cast<size_t>(count->leaf.integer());
      CheckName(fmt::format("{}-{}", pool.name, size), pool.key);
    }
    subnet.members += size;
    may_have_workers_ |= roles == nullptr || roles->bad || Contains(roles->Canonical().texts(), "worker");
    groups_ += (size + kMostInPlacementGroup - 1) / kMostInPlacementGroup;
    for (const Given& host : hosts) {
      if (const Given* name = host.Child("name")) CheckName(name->leaf.text(), name->where);
      if (roles == nullptr || roles->bad) continue;
      for (const Given& address : ItemsOf(host.Child("address"))) subnet.addresses.push_back(&address);
    }
    if (size == 0 || pool.has_unknown_keys || pool.lost_entries) return;
    for (const auto& [for_pool, for_host, example] :
         {std::tuple("type", "type", "cpx22"), std::tuple("locations", "location", "[nbg1, fsn1, hel1]")}) {
      const auto has_own = [key = for_host](const Given& host) {
        return host.bad || host.has_unknown_keys || host.Child(key) != nullptr;
      };
      if (pool.Child(for_pool) != nullptr || (!hosts.empty() && std::ranges::all_of(hosts, has_own)))
        continue;
      out_.AddError(pool.key,
                    fmt::format("pool {} needs '{}' with provider hetzner", Quoted(pool.name), for_pool),
                    fmt::format("add a line such as '{}: {}'", for_pool, example));
    }
  }

  void CheckVolumes(const Given& pool) {
    const std::span<const Given> volumes = ItemsOf(pool.Child("volumes"));
    if (volumes.size() > kMostVolumes) {
      out_.AddError(pool.Child("volumes")->key,
                    fmt::format("pool {} has {} volumes", Quoted(pool.name), volumes.size()),
                    fmt::format("a server takes {} at most", kMostVolumes));
    }
    for (const Use& use : draft_.uses()) {
      if (!use.setting.path.ends_with("disks[].folder") || (!use.pool.empty() && use.pool != pool.name))
        continue;
      for (const Given& volume : volumes) {
        const Given* folder = volume.Child("folder");
        if (folder == nullptr || folder->leaf != use.given.leaf) continue;
        out_.AddError(folder->where, fmt::format("{} already has a disk", folder->leaf.text()),
                      fmt::format("the other is on line {}; keep one of them", out_.LineOf(use.given.where)));
      }
    }
  }

  void CheckBalancers(const Declaration& list, const SubnetSetting& subnet, std::string_view kind) {
    for (const Given& balancer : ItemsOf(draft_.Find(list.path))) {
      ++members_[&subnet].members;
      if (const Given* name = balancer.Child("name"))
        CheckName(fmt::format("{}-{}", kind, name->leaf.text()), name->where);
    }
  }

  void CheckCounts() {
    const Given* pools = draft_.Find("pools");
    if (pools == nullptr) return;
    const size_t balancers = members_[&kHetznerApiSubnet].members + members_[&kHetznerIngressSubnet].members;
    const auto groups = draft_.Get(kHetznerPlacementGroups);
    if (census_.hosts + balancers > kMostNetworkMembers) {
      out_.AddError(pools->key,
                    fmt::format("the network would have {} and {}", Counted(census_.hosts, "server"),
                                Counted(balancers, "load balancer")),
                    fmt::format("a Hetzner network takes {} in all", kMostNetworkMembers));
    } else if (draft_.Find(kHetznerExistingPlacementGroup.path) != nullptr) {
      if (census_.hosts > kMostInPlacementGroup) {
        Refuse(kHetznerExistingPlacementGroup, fmt::format("would hold {} servers", census_.hosts),
               fmt::format("a group takes {}; without this key, Slipway makes as many as are needed",
                           kMostInPlacementGroup));
      }
    } else if (groups && groups->value && groups_ > kMostPlacementGroups) {
      out_.AddError(pools->key, fmt::format("the pools would need {} placement groups", groups_),
                    fmt::format("a project has {} at most: use fewer pools, or set placementGroups to false",
                                kMostPlacementGroups));
    }
  }

  void CheckFirewall() {
    const Given* firewall = draft_.Find("machines.hetzner.firewall");
    if (firewall == nullptr) return;
    std::vector<const Given*> sources{firewall->Child("api"), firewall->Child("ssh")};
    for (const Given& rule : ItemsOf(firewall->Child("rules"))) sources.push_back(rule.Child("from"));
    // ICMP is open to both families, and so is SSH by default.
    size_t rules = firewall->Child("ssh") == nullptr ? 2 : 1;
    size_t ranges = 2 * rules;
    for (const Given* source : sources) {
      const size_t count = ItemsOf(source).size();
      rules += count > 0 ? 1 : 0;
      ranges += count;
      if (count <= kMostRangesInRule) continue;
      out_.AddError(source->key, fmt::format("this rule has {} ranges", count),
                    fmt::format("Hetzner takes {} at most", kMostRangesInRule));
    }
    if (rules <= kMostRules && ranges <= kMostRangesInFirewall) return;
    out_.AddError(
        firewall->key,
        fmt::format("the firewall would have {} rules with {} ranges, Slipway's own included", rules, ranges),
        fmt::format("Hetzner takes {} rules with {} ranges at most", kMostRules, kMostRangesInFirewall));
  }

  const Draft& draft_;
  const Census& census_;
  Diagnostics& out_;
  SubnetUses members_;
  size_t groups_ = 0;
  bool may_have_workers_ = false;
};

}  // namespace

void CheckHetzner(const Draft& draft, const Census& census, Diagnostics& out) {
  if (census.provider == "hetzner") {
    HetznerChecker(draft, census, out).Check();
  } else if (census.provider) {
    RefuseHetznerKeys(draft, *census.provider, out);
  }
}

}  // namespace slipway::spec
