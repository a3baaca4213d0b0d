// Typhoon's controllers and workers, as pools.
#include <algorithm>
#include <cctype>
#include <map>

#include "base/address.h"
#include "base/text.h"
#include "import/listed_hosts.h"
#include "import/terraform/parts.h"
#include "import/terraform/typhoon.h"

namespace slipway::imports::terraform {
namespace {

using Platform = TyphoonModule::Platform;

constexpr std::string_view kControlHosts = "pools.control.hosts";

// From KEY=VALUE or KEY.
doc::Value LabelsOf(const Argument& list) {
  doc::Value labels = doc::Object();
  for (const std::string& label : list.value().texts()) {
    const size_t equals = label.find('=');
    labels.Set(label.substr(0, equals), equals == std::string::npos ? "" : label.substr(equals + 1));
  }
  return labels;
}

void MapLabels(const Argument& list, const std::string& pool) {
  const doc::Value labels = LabelsOf(list);
  for (const auto& [key, value] : labels.map()) list.To(fmt::format("pools.{}.labels.{}", pool, key), value);
}

void MapTaints(const Argument& list, const std::string& pool) {
  for (const doc::Value& taint : list.value().list())
    list.ToItem(fmt::format("pools.{}.taints", pool), taint);
}

// Typhoon knows a machine by a name in the DNS, which SSH can use, while the other hosts need its address.
doc::Value HostNamed(const std::string& name, const std::string& domain) {
  if (IpAddress::Parse(domain).ok()) return HostAt(name, domain);
  doc::Value host = HostAt(name);
  if (!domain.empty()) host.Set("sshAddress", domain);
  return host;
}

// Gives each pool a name of its own.
class PoolNames {
 public:
  std::string Claim(std::string_view wanted) {
    std::string stem = AsDnsLabel(wanted);
    if (stem.empty()) stem = "pool";
    std::string name = stem;
    for (int& number = numbers_[stem]; !taken_.insert(name).second;)
      name = fmt::format("{}-{}", stem, ++number + 1);
    return name;
  }

 private:
  std::set<std::string> taken_{"control", "workers"};
  std::map<std::string, int> numbers_;
};

void MapEtcdServers(Conversion& conversion, Arguments& cluster) {
  const Argument servers = cluster.Take("etcd_servers", Type::kTexts);
  doc::Value hosts;
  std::set<std::string> names;
  for (const std::string& server : servers.value().texts()) {
    std::string host = ServerOf(server, 2379).value_or(HostPort()).host;
    // Self-hosted etcd was named by an address that is no host's.
    if (const auto address = IpAddress::Parse(host); address.ok() && address->IsLoopback()) host.clear();
    std::string name = Lower(host.substr(0, host.find('.')));
    if (host.empty() || IpAddress::Parse(host).ok() || !names.insert(name).second)
      name = fmt::format("controller-{}", hosts.list().size() + 1);
    hosts.Append(HostNamed(name, host));
  }
  if (!hosts.is_null()) servers.To(kControlHosts, std::move(hosts));
  conversion.Fill(kControlHosts, Gap("a list of hosts, each with a name and an address"));
}

struct Machine {
  std::string name;
  std::string domain;
  std::vector<Argument> sources;
};

// From a list of objects, or from the parallel lists of Terraform 0.11.
std::vector<Machine> TakeMachines(Conversion& conversion, Arguments& cluster, const std::string& kind,
                                  std::string_view pool) {
  std::vector<Machine> machines;
  const auto add = [&](std::string name, std::string domain, std::vector<Argument> sources) {
    if (name.empty()) name = fmt::format("{}-{}", kind, machines.size() + 1);
    machines.push_back({std::move(name), std::move(domain), std::move(sources)});
  };
  const Argument list = cluster.Take(kind + "s", Type::kList);
  for (const Argument& item : list.Members(Type::kMap)) {
    const Argument name = item.Member("name", Type::kText);
    const Argument domain = item.Member("domain", Type::kText);
    item.Member("mac", Type::kSecret).Unsupported("Slipway does not boot machines from the network");
    item.RefuseMembersBut("name domain mac");
    add(name.text(), domain.text(), {name, domain});
  }
  const Argument names = cluster.Take(kind + "_names", Type::kTexts);
  const Argument domains = cluster.Take(kind + "_domains", Type::kTexts);
  const auto& all_names = names.value().list();
  const auto& all_domains = domains.value().list();
  for (size_t i = 0; i < std::max(all_names.size(), all_domains.size()); ++i)
    add(i < all_names.size() ? all_names[i].text() : "", i < all_domains.size() ? all_domains[i].text() : "",
        {names, domains});
  if (machines.empty() && (kind == "controller" || list.unreadable() || names.unreadable())) {
    if (kind != "controller") conversion.Fill(fmt::format("pools.{}.roles", pool), doc::Array({"worker"}));
    conversion.Fill(fmt::format("pools.{}.hosts", pool),
                    Gap("a list of hosts, each with a name and an address"));
  }
  return machines;
}

class BareMetal {
 public:
  explicit BareMetal(Conversion& conversion) : conversion_(conversion) {}

  void Map(Arguments& cluster, std::vector<Arguments>& modules) {
    for (const Machine& machine : TakeMachines(conversion_, cluster, "controller", "control"))
      Add(machine, "control", HostNamed(machine.name, machine.domain));
    auto labels = ByWorker(cluster, "worker_node_labels");
    auto taints = ByWorker(cluster, "worker_node_taints");
    for (const Machine& machine : TakeMachines(conversion_, cluster, "worker", "workers")) {
      const auto own_labels = labels.extract(machine.name);
      const auto own_taints = taints.extract(machine.name);
      AddWorker(machine, own_labels ? &own_labels.mapped() : nullptr,
                own_taints ? &own_taints.mapped() : nullptr);
    }
    for (const auto* left : {&labels, &taints}) {
      for (const auto& [name, list] : *left) list.Unsupported("no worker that can be read has this name");
    }
    for (Arguments& module : modules) {
      const Argument name = module.Take("name", Type::kText);
      const Argument domain = module.Take("domain", Type::kText);
      const Argument own_labels = module.Take("node_labels", Type::kTexts);
      const Argument own_taints = module.Take("node_taints", Type::kTexts);
      AddWorker(
          {name.has_text() ? name.text() : names_.Claim(module.module()), domain.text(), {name, domain}},
          &own_labels, &own_taints);
    }
    for (auto& [pool, hosts] : hosts_)
      conversion_.Fill(fmt::format("pools.{}.hosts", pool), std::move(hosts));
  }

 private:
  static std::map<std::string, Argument> ByWorker(Arguments& cluster, std::string_view variable) {
    std::map<std::string, Argument> lists;
    for (const Argument& list : cluster.Take(variable, Type::kMap).Members(Type::kTexts))
      lists.emplace(list.name(), list);
    return lists;
  }

  void Add(const Machine& machine, const std::string& pool, doc::Value host) {
    hosts_[pool].Append(std::move(host));
    for (const Argument& source : machine.sources) source.Used(fmt::format("pools.{}.hosts", pool));
  }

  // Only a pool can have taints, so each set of them makes one.
  void AddWorker(const Machine& machine, const Argument* labels, const Argument* taints) {
    std::vector<std::string> set = taints != nullptr ? taints->value().texts() : std::vector<std::string>();
    std::ranges::sort(set);
    const auto [entry, added] = pools_.emplace(set, "workers");
    if (added && !set.empty()) entry->second = names_.Claim("workers-" + machine.name);
    const std::string& pool = entry->second;
    conversion_.Fill(fmt::format("pools.{}.roles", pool), doc::Array({"worker"}));
    if (!set.empty() && added) MapTaints(*taints, pool);
    if (!set.empty() && !added) taints->Used(fmt::format("pools.{}.taints", pool));
    doc::Value host = HostNamed(machine.name, machine.domain);
    if (labels != nullptr && !labels->value().list().empty()) {
      host.Set("labels", LabelsOf(*labels));
      labels->Used(fmt::format("pools.{}.hosts", pool));
    }
    Add(machine, pool, std::move(host));
  }

  Conversion& conversion_;
  PoolNames names_;
  std::map<std::vector<std::string>, std::string> pools_;
  std::map<std::string, doc::Value> hosts_;
};

void MapGroup(Conversion& conversion, const std::string& pool, const Argument& count) {
  conversion.Fill(fmt::format("pools.{}.roles", pool), doc::Array({"worker"}));
  count.To(fmt::format("pools.{}.maxCount", pool), count.ValueOrGap("the most workers that may join"),
           "raise it if the group is to grow, or to start a machine before it ends another");
}

void MapCloud(Conversion& conversion, Arguments& cluster, std::vector<Arguments>& modules) {
  const bool has_cluster = !cluster.variables().empty();
  MapHostCount(conversion, cluster.Take("controller_count", Type::kNumber, has_cluster ? 1 : 0), "control",
               "controller");
  std::vector<std::string> pools;
  if (has_cluster) {
    MapGroup(conversion, pools.emplace_back("workers"), cluster.Take("worker_count", Type::kNumber, 1));
    MapLabels(cluster.Take("worker_node_labels", Type::kTexts), "workers");
  }
  PoolNames names;
  for (Arguments& module : modules) {
    const Argument name = module.Take("name", Type::kText);
    const std::string& pool =
        pools.emplace_back(names.Claim(name.has_text() ? name.text() : module.module()));
    name.Used(fmt::format("pools.{}.roles", pool));
    // Until Terraform 0.12 reserved the word, the size was `count`.
    const bool old = module.Has("count") && !module.Has("worker_count");
    MapGroup(conversion, pool, module.Take(old ? "count" : "worker_count", Type::kNumber, 1));
    MapLabels(module.Take("node_labels", Type::kTexts), pool);
    MapTaints(module.Take("node_taints", Type::kTexts), pool);
  }
  const Argument network = cluster.Take("network_cidr", Type::kMap);
  network.RefuseMembersBut("ipv4 ipv6");
  for (const Argument& ranges :
       {cluster.Take("host_cidr", Type::kTexts), network.Member("ipv4", Type::kTexts),
        network.Member("ipv6", Type::kTexts)}) {
    for (const std::string& pool : pools) {
      for (const doc::Value& range : ranges.value().list())
        ranges.ToItem(fmt::format("pools.{}.allowedRanges", pool), range);
    }
  }
}

}  // namespace

void MapTyphoonMachines(Conversion& conversion, const TyphoonModule& module, Arguments& cluster,
                        std::vector<Arguments>& pools) {
  if (module.platform == Platform::kBootstrap) {
    conversion.Fill("machines.provider", "ssh");
    conversion.Fill("pools.control.roles", doc::Array({"control-plane", "etcd"}),
                    "The module knows no workers: add a pool of them, or the role worker here.");
    return MapEtcdServers(conversion, cluster);
  }
  conversion.Fill("pools.control.roles", doc::Array({"control-plane", "etcd"}));
  conversion.Fill("machines.ssh.user", "core");
  if (module.flatcar) conversion.Fill("os.family", "flatcar");
  if (module.platform == Platform::kBareMetal) {
    conversion.Fill("machines.provider", "ssh");
    return BareMetal(conversion).Map(cluster, pools);
  }
  conversion.Fill("machines.provider", "boot",
                  "`slipway render --format ignition` writes the machines' configs.");
  if (module.platform == Platform::kAws) conversion.Fill("machines.boot.cloud", "aws");
  if (module.platform == Platform::kGoogle) conversion.Fill("machines.boot.cloud", "gce");
  MapCloud(conversion, cluster, pools);
}

}  // namespace slipway::imports::terraform
