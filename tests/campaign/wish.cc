#include "campaign/wish.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "sim/addon_story.h"
#include "sim/backup_story.h"

namespace slipway::campaign {
namespace {

constexpr std::array kKubernetesVersions{"1.32.3", "1.33.2", "1.33.4", "1.34.3"};
constexpr std::array kEtcdVersions{"3.5.16", "3.5.32", "3.6.5"};

std::string NameOf(const std::string& pool, int number) { return fmt::format("{}-{}", pool, number); }

std::string PoolText(const Wish& wish, const std::string& name, const Pool& pool) {
  std::string text = fmt::format("  {}: {{roles: [{}], ", name, pool.roles);
  if (name == "worker") text += fmt::format("labels: {{team: {}}}, ", wish.workers_label);
  if (wish.provider == "hetzner") text += fmt::format("type: {}, locations: [nbg1], ", pool.type);
  text += "hosts: [";
  for (const int number : pool.hosts) {
    text += "{name: " + NameOf(name, number);
    if (wish.provider != "hetzner") text += fmt::format(", address: 192.168.77.{}", pool.addresses + number);
    text += "}, ";
  }
  return text + "]}\n";
}

std::string Set(Wish& wish, const std::string& section, const std::string& value) {
  wish.sections[section] = value;
  return section + ": " + value;
}

std::string EditCloud(Wish& wish, Dice& dice) {
  if (dice.OneIn(2)) {
    wish.balancers = dice.Of({"[]", "[{name: nbg, location: nbg1}]", "[{name: fsn, location: fsn1}]"});
    return "API load balancers " + wish.balancers;
  }
  const std::string pool = dice.Of({"cp", "worker"});
  std::string& type = wish.pools.at(pool).type;
  type = type == "cpx22" ? "cpx32" : "cpx22";
  return fmt::format("{} to the type {}", pool, type);
}

std::string AddHost(const std::string& name, Pool& pool, int& last_number, Dice& dice) {
  // Now and then a name comes back, whose host may still be on its way out.
  const bool again = dice.OneIn(3) && !Contains(pool.hosts, 2);
  pool.hosts.push_back(again ? 2 : ++last_number);
  return " +" + NameOf(name, pool.hosts.back());
}

std::string RemoveHost(const std::string& name, Pool& pool, const std::set<std::string>& failed, Dice& dice) {
  const auto worst =
      std::ranges::find_if(pool.hosts, [&](int number) { return failed.contains(NameOf(name, number)); });
  const int number = worst != pool.hosts.end() ? *worst : dice.Of(pool.hosts);
  std::erase(pool.hosts, number);
  return " -" + NameOf(name, number);
}

}  // namespace

std::string Wish::Text() const {
  std::string text = "apiVersion: slipway/v1\nname: prod\n";
  text += provider == "hetzner"
              ? fmt::format(
                    "id: k3v9x2m7q4w8\nnetwork: {{pods: 10.10.0.0/15, services: 10.9.0.0/16}}\n"
                    "machines: {{provider: hetzner, hetzner: {{sshKeys: [mykey], "
                    "apiLoadBalancers: {}}}}}\n",
                    balancers)
              : fmt::format("machines: {{provider: {}}}\n", provider);
  text += fmt::format("kubernetes: {{version: {}}}\netcd: {{version: {}, quotaBackendBytes: {}}}\npools:\n",
                      kKubernetesVersions.at(kubernetes), kEtcdVersions.at(etcd), etcd_quota);
  for (const auto& [name, pool] : pools) text += PoolText(*this, name, pool);
  for (const auto& [key, value] : sections) text += key + ": " + value + "\n";
  return text;
}

std::vector<std::string> Wish::HostsOf(const std::string& pool) const {
  std::vector<std::string> names;
  for (const int number : pools.at(pool).hosts) names.push_back(NameOf(pool, number));
  return names;
}

std::vector<std::string> Wish::Hosts() const {
  std::vector<std::string> names;
  for (const auto& entry : pools) std::ranges::move(HostsOf(entry.first), std::back_inserter(names));
  return names;
}

bool Wish::HasBadFlag() const { return Text().find(sim::kCrashingValue) != std::string::npos; }

void Wish::DropBadFlag() {
  std::erase_if(sections, [](const auto& section) {
    return section.second.find(sim::kCrashingValue) != std::string::npos;
  });
}

Wish FirstWish(const std::string& provider, int control, int workers, int etcd) {
  Wish wish{.provider = provider};
  const auto add = [&](const std::string& name, const std::string& roles, int count) {
    const int addresses = 50 * static_cast<int>(wish.pools.size() + 1);
    Pool& pool = wish.pools[name] = {.roles = roles, .addresses = addresses};
    for (int number = 1; number <= count; ++number) pool.hosts.push_back(number);
  };
  add("cp", etcd > 0 ? "control-plane" : "control-plane, etcd", control);
  add("worker", "worker", workers);
  if (etcd > 0) add("etcd", "etcd", etcd);
  return wish;
}

std::string EditSetting(Wish& wish, Dice& dice) {
  if (wish.provider == "hetzner" && dice.OneIn(2)) return EditCloud(wish, dice);
  const size_t number = 2 + dice.Below(3);
  switch (dice.Below(9)) {
    case 0:
    case 1:
      return Set(wish, "apiServer", fmt::format("{{extraArgs: {{event-ttl: {}h}}}}", number));
    case 2:
    case 3:
      return "etcd's quota to " + (wish.etcd_quota = fmt::format("{}Gi", number + 1));
    case 4:
      return Set(wish, "kubelet", fmt::format("{{maxPods: {}0}}", number));
    case 5:
      return "the workers' label to " + (wish.workers_label = fmt::format("team{}", number));
    case 6:
      return Set(wish, "addons", dice.OneIn(3) ? "{}" : sim::Web(fmt::format("page{}", number)));
    case 7:
      return Set(wish, "backup",
                 fmt::format("{{recipients: [{}]}}", sim::BackupKey().recipient().ToString()));
    default:
      return Set(wish, "apiServer", fmt::format("{{extraArgs: {{event-ttl: {}}}}}", sim::kCrashingValue));
  }
}

std::string Upgrade(Wish& wish, Dice& dice) {
  if (dice.OneIn(3)) {
    wish.etcd = std::min(wish.etcd + 1, kEtcdVersions.size() - 1);
    return fmt::format("etcd to {}", kEtcdVersions.at(wish.etcd));
  }
  wish.kubernetes = std::min(wish.kubernetes + dice.Of({1, 1, 1, 3}), kKubernetesVersions.size() - 1);
  return fmt::format("Kubernetes to {}", kKubernetesVersions.at(wish.kubernetes));
}

std::string EditHosts(Wish& wish, const std::set<std::string>& failed, int& last_number, Dice& dice) {
  std::string name = dice.Of(wish.pools).first;
  for (const auto& entry : wish.pools) {
    const auto has_failed = [&](const std::string& host) { return failed.contains(host); };
    if (std::ranges::any_of(wish.HostsOf(entry.first), has_failed)) name = entry.first;
  }
  Pool& pool = wish.pools.at(name);
  const size_t size = pool.hosts.size();
  const size_t step = name == "worker" ? 1 : 2;
  size_t leave = 1;
  size_t come = 1;
  if (!dice.OneIn(3)) {
    const bool grows = size <= step || (size <= 3 && dice.OneIn(3));
    leave = grows ? 0 : step;
    come = step - leave;
  }
  std::string said = "hosts";
  for (size_t i = 0; i < leave; ++i) said += RemoveHost(name, pool, failed, dice);
  for (size_t i = 0; i < come; ++i) said += AddHost(name, pool, last_number, dice);
  return said;
}

}  // namespace slipway::campaign
