#include "node/holder.h"

#include <algorithm>

#include "base/units.h"
#include "crypto/digest.h"
#include "node/disk.h"
#include "node/host_store.h"
#include "node/pki/identity.h"

namespace slipway::node {
namespace {

// In the run folder and on the host's monotonic clock, so neither a reboot nor a wrong date can prolong it.
struct HeldLock {
  std::string owner;
  std::string description;
  std::int64_t expires_ms = 0;  // 0 once it is given back.

  static void Fields(auto& self, auto&& field) {
    field("owner", self.owner), field("description", self.description), field("expiresMs", self.expires_ms);
  }
};

std::string LockPath() { return model::In(model::kRunFolder, "record-lock.json"); }

HeldLock ReadLock(Files& files) {
  return doc::DecodeJson<HeldLock>(files.Read(LockPath()).ValueOr("")).ValueOr({});
}

// A lapsed lock that nobody else has taken still serves: no other writer can have come between.
Status RequireLock(Files& files, const std::string& owner) {
  if (const HeldLock held = ReadLock(files); !owner.empty() && held.owner == owner && held.expires_ms != 0)
    return {};
  return Refused("this run no longer holds the cluster's lock");
}

Status CheckSuccessor(const model::Record& stored, const model::Record& next) {
  TRY(CheckStamp(stored.stamp, next.stamp));
  if (stored.stamp.phase == model::Phase::kFounded && next.stamp.phase != model::Phase::kFounded) {
    return Refused("the cluster is already founded");
  }
  if (next.pki.key_generation != stored.pki.key_generation || next.stamp.epoch > stored.stamp.epoch)
    return {};
  for (const auto& [name, digest] : stored.values) {
    if (name == model::kCfsslKeyValue) continue;
    if (!next.values.contains(name) || next.values.at(name) != digest) {
      return Refused("the new record would replace {}", name);
    }
  }
  return {};
}

// A record comes before the host is enrolled, so it finds itself there by its key.
model::RecordedHost FindSelf(Files& files, const model::Record& record) {
  for (const std::string& identity : {ReadIdentity(files), ReadNextIdentity(files)}) {
    for (const auto& [name, recorded] : record.hosts) {
      if (!identity.empty() && recorded.identity == identity) return recorded;
    }
  }
  return {.host = {.roles = {model::Role::kControlPlane}}};
}

// The keys come before any component, the one that mounts this disk at each boot included.
Status MountKeyDisk(const System& system, const std::string& device, const Context& context) {
  const model::Disk disk{device, "ext4", std::string(model::kSignerFolder)};
  if (system.machine.MountedOn(disk.folder, device).ValueOr("") == device) return {};
  TRY(PrepareDisk(system, model::DiskComponent(disk.folder), disk, context));
  return system.machine.Mount(disk, context);
}

// A data disk may come from another cluster, whose only copy of its keys it has.
Status SetStrangeKeysAside(Files& files, const model::Record& record, const Context& context) {
  TRY_ASSIGN(const model::Values held, HostStore(files).StoredValues());
  const auto is_key = [](const auto& value) { return model::IsSigningSecret(value.first); };
  const auto is_ours = [&](const auto& value) {
    return is_key(value) && record.values.contains(value.first) &&
           record.values.at(value.first) == crypto::Sha256(value.second);
  };
  if (std::ranges::none_of(held, is_key) || std::ranges::any_of(held, is_ours)) return {};
  const std::string path(model::kSignerKeysFile);
  return files.Rename(path, path + ".aside-" + FormatTime(context.clock().UnixSeconds()));
}

// Those that it must have, and any others of the record's that it has already.
Result<model::Values> ValuesToKeep(const model::WriteRecord& request, const model::Host& self,
                                   const model::Values& held) {
  model::Values kept;
  for (const auto& [name, digest] : request.record.values) {
    for (const model::Values* source : {&held, &request.values}) {
      if (source->contains(name) && crypto::Sha256(source->at(name)) == digest) kept[name] = source->at(name);
    }
    if (self.Keeps(name) && !kept.contains(name))
      return Refused("the host would hold the record without {}", name);
  }
  return kept;
}

}  // namespace

bool IsLocked(Files& files, const Context& context) {
  return ReadLock(files).expires_ms > context.clock().Monotonic().count();
}

Status DropKeys(Files& files, const model::DropKeys& request, const Context& context) {
  HostStore store(files);
  TRY(store.Admit(request.stamp, context));
  TRY_ASSIGN(const auto guard, store.Exclusive(context));
  TRY_ASSIGN(const auto record, store.Load<model::Record>(HostStore::kRecord));
  if (!record || FindSelf(files, *record).host.signs)
    return Refused("its record says that the host still signs");
  return files.Remove(std::string(model::kSignerKeysFile));
}

Result<model::Lock::Reply> TakeLock(Files& files, const model::Lock& request, const Context& context) {
  HostStore store(files);
  TRY_ASSIGN(const auto guard, store.Exclusive(context));
  const std::int64_t now = context.clock().Monotonic().count();
  const HeldLock held = ReadLock(files);
  if (held.owner != request.owner && held.expires_ms > now) {
    return model::Lock::Reply{.held_by = held.description, .expires_ms = held.expires_ms};
  }
  const HeldLock taken{request.owner, request.description, now + model::kLockLifetimeSeconds * 1000};
  TRY(files.Write(LockPath(), doc::ToJson(doc::Encode(taken)), 0600));

  model::Lock::Reply reply{.granted = true, .held_by = held.owner == request.owner ? "" : held.description};
  TRY_ASSIGN(const auto record, store.Load<model::Record>(HostStore::kRecord));
  if (record) reply.stamp = record->stamp;
  TRY_ASSIGN(reply.permit, store.Load<model::Permit>(HostStore::kPermit));
  return reply;
}

Status ReleaseLock(Files& files, const std::string& owner, const Context& context) {
  TRY_ASSIGN(const auto guard, HostStore(files).Exclusive(context));
  HeldLock held = ReadLock(files);
  if (held.owner != owner) return {};
  // It stays beside a record, so that a run which has slept learns that another came between.
  held.expires_ms = 0;
  const bool stays = files.Stat(HostStore::PathOf(HostStore::kRecord)).ok() &&
                     files.Write(LockPath(), doc::ToJson(doc::Encode(held)), 0600).ok();
  return stays ? Status() : files.Remove(LockPath());
}

Status ForgetReleasedLock(Files& files, const Context& context) {
  TRY_ASSIGN(const auto guard, HostStore(files).Exclusive(context));
  return ReadLock(files).expires_ms == 0 ? files.Remove(LockPath()) : Status();
}

Status StoreRecord(const System& system, const model::WriteRecord& request, const Context& context) {
  Files& files = system.files;
  HostStore store(files);
  TRY_ASSIGN(const auto guard, store.Exclusive(context));
  TRY(RequireLock(files, request.owner));
  TRY_ASSIGN(const auto enrolment, store.Load<model::Enrolment>(HostStore::kEnrolment));
  if (enrolment) TRY(CheckStamp(enrolment->stamp, request.record.stamp));
  TRY_ASSIGN(const auto stored, store.Load<model::Record>(HostStore::kRecord));
  if (stored) TRY(CheckSuccessor(*stored, request.record));

  const model::RecordedHost self = FindSelf(files, request.record);
  if (!self.host.key_disk.empty()) {
    TRY(MountKeyDisk(system, self.host.key_disk, context));
    if (!stored) TRY(SetStrangeKeysAside(files, request.record, context));
  }
  TRY_ASSIGN(const model::Values held, store.StoredValues());
  TRY_ASSIGN(const model::Values kept, ValuesToKeep(request, self.host, held));
  TRY(store.SaveRecord(request.record, kept));
  return FollowPin(files, self.identity);
}

Status StorePermit(Files& files, const model::WritePermit& request, const Context& context) {
  HostStore store(files);
  TRY_ASSIGN(const auto guard, store.Exclusive(context));
  TRY(RequireLock(files, request.owner));
  if (request.permit) return store.Save(HostStore::kPermit, *request.permit);
  return files.Remove(HostStore::PathOf(HostStore::kPermit));
}

}  // namespace slipway::node
