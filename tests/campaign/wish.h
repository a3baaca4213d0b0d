// The cluster file of a trial, and the edits that people make to it.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "campaign/dice.h"

namespace slipway::campaign {

struct Pool {
  std::string roles;
  int addresses = 0;       // The last part of a host's address is this and its number.
  std::vector<int> hosts;  // The numbers in their names.
  std::string type = "cpx22";
};

struct Wish {
  std::string provider;  // ssh, local or hetzner.
  std::map<std::string, Pool> pools;
  std::map<std::string, std::string> sections;  // The other keys at the top, in flow style.
  size_t kubernetes = 0;                        // How often each has been upgraded.
  size_t etcd = 0;
  std::string etcd_quota = "2Gi";
  std::string workers_label = "blue";
  std::string balancers = "[{name: nbg, location: nbg1}]";

  std::string Text() const;
  std::vector<std::string> HostsOf(const std::string& pool) const;
  std::vector<std::string> Hosts() const;
  // The pool that runs etcd.
  std::string EtcdPool() const { return pools.contains("etcd") ? "etcd" : "cp"; }
  bool HasBadFlag() const;
  void DropBadFlag();
};

// With `etcd` 0, that runs on the control plane.
Wish FirstWish(const std::string& provider, int control, int workers, int etcd);

// Each says what it has changed.
std::string EditSetting(Wish& wish, Dice& dice);
std::string Upgrade(Wish& wish, Dice& dice);
// Those that leave are first taken from `failed`. `last_number` is the highest that a host has had.
std::string EditHosts(Wish& wish, const std::set<std::string>& failed, int& last_number, Dice& dice);

}  // namespace slipway::campaign
