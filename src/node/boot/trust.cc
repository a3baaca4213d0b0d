#include "node/boot/trust.h"

#include "base/text.h"
#include "node/pki/wire.h"
#include "spec/rules.h"

namespace slipway::node {
namespace {

std::string IdentityOf(const Caller& caller) { return caller.certificate.public_key().ToPem(); }

const model::RecordedHost* Recorded(const Registry& registry, const std::string& name) {
  return registry.record && registry.record->hosts.contains(name) ? &registry.record->hosts.at(name)
                                                                  : nullptr;
}

// The pool that lists it by name, or nullptr.
const spec::Pool* PoolNaming(const spec::Spec& spec, const std::string& name) {
  const auto pool = std::ranges::find_if(spec.pools(), [&](const spec::Pool& one) {
    return std::ranges::count(one.hosts, name, &spec::Host::name) > 0;
  });
  return pool == spec.pools().end() ? nullptr : &*pool;
}

Status CheckToken(const Registry& registry, const std::string& name, const std::string& pool,
                  const std::string& token) {
  const bool open = !pool.empty() && registry.spec.Get(spec::kPoolMaxCount, pool);
  const std::string claim = open ? model::PoolClaim(pool, registry.spec.Get(spec::kPoolTokenGeneration, pool))
                                 : model::HostClaim(name);
  if (model::IsTokenFor(token, claim, registry.token_key)) return {};
  return open ? Refused("its token is not the current one of the pool {}", pool)
              : Refused("it does not have the token of {}", name);
}

Error Replayed(const std::string& name) {
  return Refused(
      "the token of {0} was used by a machine with another key. If you gave {0} a new disk, `slipway replace "
      "{0}` takes it back",
      name);
}

// The name of the pool's host at that address. One that is on its way out yields to its successor.
std::string NameAt(const Registry& registry, const Caller& machine) {
  std::string name;
  for (const model::Candidate& candidate : registry.candidates) {
    if (candidate.address == machine.address) name = candidate.name;
  }
  if (!registry.record) return name;
  for (const auto& [known, recorded] : registry.record->hosts) {
    if (Contains(recorded.host.addresses, machine.address) && (name.empty() || !recorded.retired))
      name = known;
  }
  return name;
}

Status CheckRoomInPool(const Registry& registry, const Caller& machine, const Introduction& said) {
  const std::vector<IpRange> ranges = registry.spec.Get(spec::kPoolAllowedRanges, said.pool);
  if (!ranges.empty() &&
      std::ranges::none_of(ranges, [&](const IpRange& range) { return range.Contains(machine.address); }))
    return Refused("{} is outside pools.{}.allowedRanges", machine.address.ToString(), said.pool);
  std::set<std::string> members;
  for (const auto& [name, recorded] : registry.record->hosts) {
    if (name == said.name || Contains(recorded.host.addresses, machine.address))
      return Unavailable("{} is in use by {}, until that is removed",
                         name == said.name ? "the name" : "the address", name);
    if (recorded.host.pool == said.pool) members.insert(name);
  }
  for (const model::Candidate& other : registry.candidates) {
    if (other.identity == IdentityOf(machine) && other.name == said.name) continue;
    if (other.name == said.name || other.address == machine.address || other.identity == IdentityOf(machine))
      return Unavailable("another machine is joining with its name, address or key");
    if (other.pool == said.pool) members.insert(other.name);
  }
  const int most = *registry.spec.Get(spec::kPoolMaxCount, said.pool);
  return std::cmp_less(members.size(), most)
             ? Status()
             : Unavailable("the pool {} has its maxCount of {} hosts", said.pool, most);
}

}  // namespace

Status CheckMayEnter(const model::BootConfig& config, const std::optional<std::vector<model::Peer>>& signers,
                     const Caller& caller, const model::SignerProof& proof) {
  if (signers) {
    const auto is_caller = [&](const model::Peer& peer) {
      return peer.signs && Proves(caller.certificate, peer.identity);
    };
    return std::ranges::any_of(*signers, is_caller)
               ? Status()
               : Refused("this host is in a cluster, and the caller is none of its signers");
  }
  if (!Contains(config.signers, caller.address))
    return Refused("this host's boot config lists no signer at {}", caller.address.ToString());
  return proof.Holds(config.bootstrap_key, caller.certificate.public_key())
             ? Status()
             : Refused("this host's boot config is for another cluster");
}

Status CheckDialled(const Registry& registry, const Expectation& expected, const Caller& machine,
                    const Introduction& said) {
  const std::string name = expected.name.empty() ? NameAt(registry, machine) : expected.name;
  if (name.empty()) return Refused("no host of the cluster has this address");
  const model::RecordedHost* recorded = Recorded(registry, name);
  const bool pinned = recorded != nullptr && !recorded->identity.empty();
  if (pinned && Proves(machine.certificate, recorded->identity)) return {};
  if (pinned && expected.name.empty() && !expected.anew)
    return Refused("another machine has the address of {}", name);
  if (recorded == nullptr && expected.name.empty()) {
    const auto candidate = std::ranges::find(registry.candidates, name, &model::Candidate::name);
    return candidate->identity == IdentityOf(machine)
               ? Status()
               : Refused("it is not the machine that asked to join as {}", name);
  }
  TRY(CheckToken(registry, name, expected.name.empty() ? recorded->host.pool : "", said.token));
  return pinned && !expected.anew ? Replayed(name) : Status();
}

Result<model::Candidate> CheckAnnounced(const Registry& registry, const Caller& machine,
                                        const Introduction& said) {
  for (const std::string& name : {said.name, said.pool.empty() ? said.name : said.pool}) {
    if (spec::kHostName.apply(name)) return Refused("'{:.70}' cannot be the name of a host", Printable(name));
  }
  const model::RecordedHost* recorded = Recorded(registry, said.name);
  // A host that was reprovisioned needs no token, which may have been rotated since.
  if (recorded != nullptr && !recorded->retired && recorded->identity == IdentityOf(machine))
    return model::Candidate{said.name, recorded->host.pool, recorded->host.addresses.at(0),
                            recorded->identity};
  const bool of_pool = !said.pool.empty();
  if (of_pool && !registry.spec.Get(spec::kPoolMaxCount, said.pool))
    return Refused("the cluster has no pool {} that machines may join", said.pool);
  TRY(CheckToken(registry, said.name, said.pool, said.token));
  if (!registry.record || registry.record->stamp.phase != model::Phase::kFounded)
    return Unavailable("the cluster is not founded yet");
  if (!of_pool)
    return recorded != nullptr ? Replayed(said.name)
                               : Unavailable("{} waits for `slipway apply` to add it", said.name);
  if (Contains(registry.record->revoked_identities, IdentityOf(machine)))
    return Refused("its key is that of a host which was removed");
  if (PoolNaming(registry.spec, said.name) != nullptr)
    return Refused("the name {} is that of a host in the file", said.name);
  if (std::ranges::any_of(registry.record->hosts,
                          [&](const auto& entry) { return entry.second.identity == IdentityOf(machine); }))
    return Refused("its key is that of another host");
  TRY(CheckRoomInPool(registry, machine, said));
  return model::Candidate{said.name, said.pool, machine.address, IdentityOf(machine)};
}

}  // namespace slipway::node
