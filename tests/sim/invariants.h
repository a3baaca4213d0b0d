// What Slipway must never do, whatever has gone wrong. Each is checked at the effect that could break it, and
// a breach is added to the world's history.
#pragma once

#include "model/plan.h"
#include "sim/world.h"

namespace slipway::sim {

// Effects of an agent.
void BeforeChange(World& world, const Host& host);
void BeforeApiChange(World& world, const std::string& path);
void BeforeWrite(World& world, const Host& host, const std::string& path, std::string_view content);
void BeforeRemoval(World& world, const Host& host, const std::string& path);
void BeforeStop(World& world, Host& host, std::string_view component);
void BeforeReboot(World& world, Host& host);
void BeforeMemberRemoval(World& world, const EtcdCluster& cluster, std::uint64_t member);

// Effects of a provider.
void BeforeDeletion(World& world, const Host& host);

// Effects of what an agent has left on a host.
void BeforeStart(World& world, const Host& host, std::string_view component);
void BeforeEtcdBootstrap(World& world, const Host& host);
// Upstream's rules for the versions of Kubernetes that may run together.
void CheckSkew(World& world);
void NoteRecoveries(World& world);
// With History::must_serve: etcd has a quorum, and the proxy of every node that takes pods knows a ready API
// server.
void CheckServing(World& world);

// After a run.
// Once a rotation has ended, the keys that it left must stay.
void ExpectKeysToStay(World& world);
void CheckStopsWereListed(World& world, const model::Plan& plan, const std::vector<History::Stop>& stops);
void CheckNoSecretIn(World& world, const std::string& shown);

// All that keeps the world from being one whole, healthy cluster whose processes run what their disks say.
std::vector<std::string> Ailments(const World& world);

}  // namespace slipway::sim
