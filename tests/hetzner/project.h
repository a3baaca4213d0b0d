// The state of one project, and the questions that several kinds of object ask of it.
#pragma once

#include "hetzner/actions.h"
#include "hetzner/catalogue.h"
#include "hetzner/hardware.h"
#include "hetzner/records.h"
#include "hetzner/refusal.h"

namespace slipway::fake::cloud {

template <class T>
struct Table : std::map<Id, T> {
  // Throws not_found.
  T& Get(Id id) {
    T* record = Find(id);
    if (record == nullptr) throw Missing(T::kNoun);
    return *record;
  }
  T* Find(Id id) {
    const auto found = this->find(id);
    return found == this->end() ? nullptr : &found->second;
  }
  T& Add(const T& record) { return (*this)[record.id] = record; }
};

struct Project {
  Clock& clock;
  Hardware* hardware = nullptr;
  Actions actions;
  Id next_id = 0;  // Shared by all kinds, so that an ID of one kind finds nothing of another.
  bool balancer_delete_has_action = true;
  bool ignores_shutdowns = false;

  Table<Machine> servers;
  Table<Network> networks;
  Table<Firewall> firewalls;
  Table<PlacementGroup> placement_groups;
  Table<Balancer> balancers;
  Table<Volume> volumes;
  Table<SshKey> ssh_keys;
  Entries images = SystemImages();

  // With a new ID, and the name and labels of the body.
  template <class T>
  T Draft(const Value& body) {
    T draft;
    static_cast<Record&>(draft) = NewRecord(body);
    return draft;
  }
  Record NewRecord(const Value& body);

  // Servers, then load balancers.
  std::vector<Host*> Hosts();
  std::vector<Id> MembersOf(const PlacementGroup& group) const;
  std::vector<Id> VolumesOf(const Machine& server) const;
  std::vector<Id> FirewallsOf(const Machine& server) const;
  // Removes a server, and whatever points to it.
  void Forget(Id server);
};

// Where a balancer sends what is meant for the server, if it can reach it that way.
std::optional<IpAddress> TargetAddress(const Balancer& balancer, const Target& target, const Machine& server);

}  // namespace slipway::fake::cloud
