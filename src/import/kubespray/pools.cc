// Which hosts make a pool, and what it is called.
#include <array>
#include <cctype>

#include "base/text.h"
#include "import/kubespray/parts.h"

namespace slipway::imports::kubespray {
namespace {

using ansible::Host;
using ansible::Inventory;

constexpr size_t kMaxLabelLength = 63;

struct Role {
  std::string_view name;
  std::string_view group;
  std::string_view old_group;
  std::string_view pool;
};

constexpr auto kRoles = std::to_array<Role>({
    {"control-plane", "kube_control_plane", "kube-master", "control"},
    {"etcd", "etcd", "etcd", "etcd"},
    {"worker", "kube_node", "kube-node", "workers"},
});

const Role* RoleOf(std::string_view group) {
  const auto role = std::ranges::find_if(
      kRoles, [&](const Role& each) { return each.group == group || each.old_group == group; });
  return role == kRoles.end() ? nullptr : &*role;
}

// The pool's first role, as an index.
size_t RankOf(const Pool& pool) {
  return std::ranges::find(kRoles, pool.roles[0], &Role::name) - kRoles.begin();
}

// A host's own labels go on the host, and so part it from no pool.
std::string GroupLabels(const Inventory& inventory, const Host& host) {
  for (size_t at = host.layers.size(); at-- > 0;) {
    const ansible::Layer& layer = inventory.layers[host.layers[at]];
    const auto labels = layer.definitions.find("node_labels");
    if (layer.of_group && labels != layer.definitions.end())
      return Fingerprint(inventory.definitions[labels->second].value);
  }
  return "";
}

// The strongest of the user's own groups that has just this pool's hosts, among those of its first role.
std::string OwnGroup(const Inventory& inventory, const Pool& pool,
                     const std::vector<size_t>& members_of_rank) {
  std::map<size_t, size_t> members;
  for (const Host* host : pool.hosts) {
    for (const size_t group : host->groups) ++members[group];
  }
  const std::vector<size_t>& groups = pool.hosts[0]->groups;
  for (size_t at = groups.size(); at-- > 0;) {
    const std::string& name = inventory.groups[groups[at]].name;
    if (RoleOf(name) == nullptr && members[groups[at]] == pool.hosts.size() &&
        members_of_rank[groups[at]] == pool.hosts.size())
      return AsLabel(name);
  }
  return "";
}

void NamePools(const Inventory& inventory, std::vector<Pool>& pools) {
  std::array<size_t, kRoles.size()> pools_of_rank{};
  std::vector members_of_rank(kRoles.size(), std::vector<size_t>(inventory.groups.size()));
  for (const Pool& pool : pools) {
    ++pools_of_rank[RankOf(pool)];
    for (const Host* host : pool.hosts) {
      for (const size_t group : host->groups) ++members_of_rank[RankOf(pool)][group];
    }
  }
  std::map<std::string, size_t> uses;
  for (Pool& pool : pools) {
    const size_t rank = RankOf(pool);
    std::string stem = pools_of_rank[rank] > 1 ? OwnGroup(inventory, pool, members_of_rank[rank]) : "";
    if (stem.empty()) stem = kRoles[rank].pool;
    pool.name = stem;
    while (!uses.emplace(pool.name, 1).second)
      pool.name = fmt::format("{}-{}", AsLabel(stem.substr(0, kMaxLabelLength - 8)), ++uses[stem]);
  }
}

}  // namespace

bool Pool::Has(std::string_view role) const { return Contains(roles, role); }

std::string AsLabel(std::string_view name) {
  std::string label = Lower(name.substr(0, kMaxLabelLength));
  for (char& character : label) {
    if (std::isalnum(static_cast<unsigned char>(character)) == 0) character = ' ';
  }
  return Join(Words(label), "-");
}

std::vector<Pool> FormPools(const Inventory& inventory, Ledger& ledger) {
  // kubeadm then runs etcd on the control plane.
  const bool no_etcd =
      std::ranges::none_of(inventory.hosts, [&](const Host& host) { return inventory.IsIn(host, "etcd"); });
  std::set<std::string> given;
  for (const ansible::Definition& definition : inventory.definitions) given.insert(definition.value.name);
  std::vector<std::string> variables = NodeVariables();
  std::erase_if(variables, [&](const std::string& name) { return !given.contains(name); });

  std::vector<Pool> pools;
  std::map<std::string, size_t> by_settings;
  for (const Host& host : inventory.hosts) {
    Pool pool;
    for (const Role& role : kRoles) {
      if (inventory.IsIn(host, no_etcd && role.name == "etcd" ? kRoles[0].group : role.group))
        pool.roles.emplace_back(role.name);
    }
    if (pool.roles.empty()) continue;
    std::string settings = Join(pool.roles, " ");
    if (pool.is_node()) {
      for (const std::string& name : variables) settings += Fingerprint(ledger.Peek(name, host).value);
      settings += GroupLabels(inventory, host);
    }
    const auto [at, added] = by_settings.emplace(std::move(settings), pools.size());
    if (added) pools.push_back(std::move(pool));
    pools[at->second].hosts.push_back(&host);
  }
  // The largest pool of a role gets its plain name.
  std::ranges::stable_sort(pools, {}, [&](const Pool& pool) {
    return std::pair(RankOf(pool), inventory.hosts.size() - pool.hosts.size());
  });
  NamePools(inventory, pools);
  return pools;
}

Hosts HostsWith(const std::vector<Pool>& pools, std::string_view roles) {
  Hosts hosts;
  for (const Pool& pool : pools) {
    if (std::ranges::any_of(Words(roles), [&](const std::string& role) { return pool.Has(role); }))
      hosts.insert(hosts.end(), pool.hosts.begin(), pool.hosts.end());
  }
  return hosts;
}

void ReportGroups(Conversion& conversion, const Inventory& inventory, const std::vector<Pool>& pools) {
  std::map<size_t, std::set<std::string>> pools_of_group;
  std::set<const Host*> pooled;
  for (const Pool& pool : pools) {
    for (const Host* host : pool.hosts) {
      pooled.insert(host);
      if (host->name == kMissingHost) continue;
      conversion.Used({"hosts." + host->name, host->place}, fmt::format("pools.{}.hosts", pool.name));
      for (const size_t group : host->groups) pools_of_group[group].insert(pool.name);
    }
  }
  for (size_t index = 0; index < inventory.groups.size(); ++index) {
    const ansible::Group& group = inventory.groups[index];
    if (group.place.line == 0) continue;
    const Source source{"groups." + group.name, group.place};
    if (pools_of_group[index].empty()) {
      conversion.Obsolete(source, "it has no host with a role");
    } else if (RoleOf(group.name) == nullptr) {
      conversion.Obsolete(source,
                          "pools take the place of groups, and its variables are listed on their own");
    } else {
      for (const std::string& pool : pools_of_group[index])
        conversion.Used(source, fmt::format("pools.{}.roles", pool));
    }
  }
  for (const Host& host : inventory.hosts) {
    if (pooled.contains(&host)) continue;
    // A stray file with a password in it reads as such a host.
    const bool bare = inventory.IsIn(host, "ungrouped") && host.inline_layers.empty();
    const Source source{bare ? "hosts.(in no group)" : "hosts." + host.name, host.place};
    if (host.name == "bastion") {
      conversion.Used(source, "machines.ssh.jumpHost");
    } else if (inventory.IsIn(host, "k8s_cluster")) {
      conversion.Unsupported(source, "it has none of the roles control plane, etcd and worker");
    } else {
      conversion.Obsolete(source, "it is in none of Kubespray's groups");
    }
  }
}

}  // namespace slipway::imports::kubespray
