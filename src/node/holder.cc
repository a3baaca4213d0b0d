#include "node/holder.h"

#include "crypto/digest.h"
#include "node/host_store.h"

namespace slipway::node {
namespace {

// In the run folder and on the host's monotonic clock, so neither a reboot nor a wrong date can prolong it.
struct HeldLock {
  std::string owner;
  std::string description;
  std::int64_t expires_ms = 0;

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
  if (!owner.empty() && ReadLock(files).owner == owner) return {};
  return Refused("this run no longer holds the cluster's lock");
}

Status CheckSuccessor(const model::Record& stored, const model::Record& next) {
  TRY(CheckStamp(stored.stamp, next.stamp));
  if (stored.stamp.phase == model::Phase::kFounded && next.stamp.phase != model::Phase::kFounded) {
    return Refused("the cluster is already founded");
  }
  for (const auto& [name, digest] : stored.values) {
    if (!next.values.contains(name) || next.values.at(name) != digest) {
      return Refused("the new record would replace {}", name);
    }
  }
  return {};
}

}  // namespace

Result<model::Lock::Reply> TakeLock(Files& files, const model::Lock& request, const Context& context) {
  HostStore store(files);
  TRY_ASSIGN(const auto guard, store.Exclusive(context));
  const std::int64_t now = context.clock().Monotonic().count();
  if (const HeldLock held = ReadLock(files); held.owner != request.owner && held.expires_ms > now) {
    return model::Lock::Reply{.held_by = held.description, .expires_ms = held.expires_ms};
  }
  const HeldLock taken{request.owner, request.description, now + model::kLockLifetimeSeconds * 1000};
  TRY(files.Write(LockPath(), doc::ToJson(doc::Encode(taken)), 0600));

  model::Lock::Reply reply{.granted = true};
  TRY_ASSIGN(const auto record, store.Load<model::Record>(HostStore::kRecord));
  if (record) reply.stamp = record->stamp;
  TRY_ASSIGN(reply.permit, store.Load<model::Permit>(HostStore::kPermit));
  return reply;
}

Status ReleaseLock(Files& files, const std::string& owner, const Context& context) {
  TRY_ASSIGN(const auto guard, HostStore(files).Exclusive(context));
  return ReadLock(files).owner == owner ? files.Remove(LockPath()) : Status();
}

Status StoreRecord(Files& files, const model::WriteRecord& request, const Context& context) {
  HostStore store(files);
  TRY_ASSIGN(const auto guard, store.Exclusive(context));
  TRY(RequireLock(files, request.owner));
  TRY_ASSIGN(const auto enrolment, store.Load<model::Enrolment>(HostStore::kEnrolment));
  if (enrolment) TRY(CheckStamp(enrolment->stamp, request.record.stamp));
  TRY_ASSIGN(const auto stored, store.Load<model::Record>(HostStore::kRecord));
  if (stored) TRY(CheckSuccessor(*stored, request.record));

  TRY_ASSIGN(const model::Values held, store.Values());
  for (const auto& [name, digest] : request.record.values) {
    const model::Values& source = request.values.contains(name) ? request.values : held;
    if (!source.contains(name) || crypto::Sha256(source.at(name)) != digest) {
      return Refused("the host would hold the record without {}", name);
    }
  }
  TRY(store.AddValues(request.values));
  return store.Save(HostStore::kRecord, request.record);
}

Status StorePermit(Files& files, const model::WritePermit& request, const Context& context) {
  HostStore store(files);
  TRY_ASSIGN(const auto guard, store.Exclusive(context));
  TRY(RequireLock(files, request.owner));
  if (request.permit) return store.Save(HostStore::kPermit, *request.permit);
  return files.Remove(HostStore::PathOf(HostStore::kPermit));
}

}  // namespace slipway::node
