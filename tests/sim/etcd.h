// etcd as far as membership goes: who bootstraps, who votes, who leads, and the JSON gateway to all that.
#pragma once

#include "backup/etcd_tools.h"
#include "sim/world.h"

namespace slipway::sim {

// Finds the process its member, from its data or else from its environment. Gives why it exits, if it does.
std::string StartEtcd(World& world, Host& host, Process& process);
// Elects leaders, publishes the names of new members, and dooms removed ones.
void RunEtcd(World& world);

// The cluster that the host's etcd serves with a quorum behind it, or nullptr.
const EtcdCluster* ServedEtcd(const World& world, const Host& host);
// The host on which that member is listening, or nullptr.
const Host* HostOfMember(const World& world, std::uint64_t member);
bool IsVoter(const EtcdCluster& cluster, std::uint64_t member);
size_t CountVoters(const EtcdCluster& cluster);
// Those that are listening, leaving out `except`.
size_t CountLiveVoters(const World& world, const EtcdCluster& cluster, std::uint64_t except = 0);

// Its objects, and then their checksum as a real one has it.
std::string SnapshotOf(const EtcdCluster& cluster);
void UnpackSnapshot(World& world, Host& host, const backup::Unpacking& how);

model::Http::Reply AnswerEtcdGateway(World& world, const Host& host, const model::Http& request);

}  // namespace slipway::sim
