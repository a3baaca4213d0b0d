// The right to change a cluster: locks on the holders of its record, and with them the record and the permit.
#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include "clients/fleet.h"
#include "model/protocol.h"

namespace slipway::rollout {

// What a permit is taken for when a cloud powers the host off, which the host is not told of beforehand.
inline constexpr std::string_view kPowerCycle = "machine";

struct Quorum {
  std::vector<std::string> hosts;   // All that are to hold the record and may answer.
  std::vector<std::string> voters;  // The holders before this change. Only they count.
  size_t needed = 0;
  std::vector<std::string> staying;  // All hosts of the file. A permit waits for the health of no other.
  std::vector<std::string> vital;    // The components that it waits for, if not all.
};

// Thread-safe. The locks are given up when it goes.
class Writer {
 public:
  // `run` is cancelled if someone else comes to hold the cluster.
  Writer(clients::Fleet& fleet, Quorum quorum, std::string description, Context run);
  ~Writer();

  // Takes the locks and keeps them alive. Waits out a lock whose owner has died, and refuses if its owner is
  // alive, or if the record has moved on from `basis`.
  Status Acquire(const std::optional<model::Stamp>& basis,
                 const std::function<void(const std::string&)>& note, const Context& context);
  // The same for a host that only restarts what it has, and so may act on any record of its cluster.
  Status AcquireAsHost(model::Stamp stamp, const Context& context);
  // Each holder gets only the values that it keeps. Must reach a majority of the record's holders as well as
  // of the voters, whose place those then take.
  // If it moves or replaces signing keys, it must also reach every signer that this run has counted on.
  Status WriteRecord(const model::Record& record, const model::Values& values, bool moves_keys,
                     const Context& context);
  // Does nothing while the locks cannot have lapsed. After this computer has slept or been cut off, it fails
  // unless they can be had again, with no other writer between.
  Status CheckStillHeld(const Context& context);
  // Renews the locks, and tells until when by that host's clock they cannot lapse.
  Result<model::Deadline> HeldUntil(const std::string& host, const Context& context);
  // From now on this holder is locked and written to as well.
  void Include(const std::string& host);

  // A permit that was left for another host is taken over only once that host is healthy.
  Status TakePermit(const std::string& host, const std::string& component, const Context& context);
  // Waits until the whole host is healthy. If it never is, the permit stays taken, and so it does if
  // another host has it by now.
  Status ReleasePermit(const std::string& host, const Context& context);

 private:
  struct Round {
    std::vector<std::string> granted;
    std::vector<model::Lock::Reply> replies;  // Of all that answered.
    std::vector<std::string> problems;
  };
  Round LockAll(const Context& context);
  void UnlockAll();
  void Unlock(const std::vector<std::string>& hosts);
  // Renews the locks, and fails unless no other writer can have come between.
  Result<Round> Confirm(const Context& context);
  template <class Request>
  Status WriteTo(const std::vector<std::string>& hosts,
                 const std::function<Request(const std::string&)>& request_for, const Context& context);
  Status WritePermit(const std::optional<model::Permit>& permit, const Round& round, const Context& context);
  Status AwaitHealthy(const std::string& host, const Context& context);
  void KeepAlive();

  clients::Fleet& fleet_;
  const model::Lock lock_;
  const Context run_;
  const Context beating_;
  std::mutex mutex_;
  Quorum quorum_;
  std::optional<model::Stamp> newest_;  // That this run has seen or tried to write.
  std::vector<std::string> answering_;
  std::set<std::string> ever_granted_;
  Duration confirmed_{};  // By the wall clock, since the monotonic one stands still while a computer sleeps.
  std::jthread heartbeat_;
};

}  // namespace slipway::rollout
