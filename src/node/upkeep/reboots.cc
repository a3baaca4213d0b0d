// A host that wants a reboot gets its turn from the control plane, and one of that also takes the permit.
#include "base/text.h"
#include "base/window.h"
#include "node/host_store.h"
#include "node/pki/peers.h"
#include "node/turn.h"
#include "node/upkeep/reboot_note.h"
#include "node/upkeep/upkeep.h"

namespace slipway::node {
namespace {

constexpr std::int64_t kRestAfterGivingUpSeconds = 1800;

class Attempt {
 public:
  Attempt(const System& system, const model::Enrolment& enrolment, clients::Fleet& peers, std::string boot_id,
          const Context& context)
      : system_(system),
        enrolment_(enrolment),
        peers_(peers),
        boot_id_(std::move(boot_id)),
        context_(context.Child()) {}

  Status GoOn(const model::RebootConfig& config, RebootNote note) {
    const std::int64_t now = context_.clock().UnixSeconds();
    if (now < note.gave_up_at + kRestAfterGivingUpSeconds) return {};
    // A host that could not go anyway must not be drained, nor stand in the others' way.
    if (note.turn_since == 0) TRY(CheckCanBeSpared());
    TRY_ASSIGN(const auto turn, Ask({.max_unavailable = config.max_unavailable}));
    if (turn.has_turn && note.turn_since == 0) {
      note.turn_since = now;
      TRY(HostStore(system_.files).Save(RebootNote::kFile, note));
    }
    Status rebooted = turn.waiting_for.empty() ? Reboot() : Unavailable("{}", turn.waiting_for);
    if (rebooted.ok() || !turn.has_turn || now < note.turn_since + config.drain_seconds) return rebooted;
    // It must not stay out of service, nor keep the others waiting.
    TRY(GiveBackNode());
    TRY(HostStore(system_.files).Save(RebootNote::kFile, RebootNote{.boot_id = boot_id_, .gave_up_at = now}));
    return rebooted.error().Within("it has given up its turn for half an hour");
  }

  Status Finish(bool rebooted) {
    if (rebooted && TakesTurns(enrolment_)) {
      TRY_ASSIGN(const auto writer, LockCluster(peers_, enrolment_, "back from a reboot", context_));
      TRY(writer->ReleasePermit(enrolment_.host, context_));
    }
    TRY(GiveBackNode());
    if (rebooted) system_.machine.Log(model::kRenewer, "back from the reboot, and in service again");
    return system_.files.Remove(HostStore::PathOf(RebootNote::kFile));
  }

 private:
  Result<model::RebootTurn::Reply> Ask(model::RebootTurn request) {
    if (!system_.files.Stat(model::In(model::kUnitFolder, model::UnitOf(model::kKubelet))).ok())
      return model::RebootTurn::Reply{.has_turn = true};
    request.boot_id = boot_id_;
    std::vector<std::string> problems;
    for (const std::string& name : PeersWith(enrolment_, {model::Role::kControlPlane})) {
      Result<model::RebootTurn::Reply> reply = peers_.Call(name, request, context_).Within(name);
      if (reply.ok()) return reply;
      problems.push_back(reply.error().message);
    }
    return Unavailable("no control-plane host hands out turns: {}", Join(problems, "; "));
  }

  Status GiveBackNode() {
    TRY_ASSIGN(const auto turn, Ask({.done = true}));
    return turn.waiting_for.empty() ? Status() : Unavailable("{}", turn.waiting_for);
  }

  Status CheckCanBeSpared() {
    TRY(CheckOthersServe(peers_, enrolment_, model::kEtcd, context_));
    return CheckOthersServe(peers_, enrolment_, model::kApiServer, context_);
  }

  Status Reboot() {
    if (!TakesTurns(enrolment_)) return OrderReboot(system_, context_);
    TRY_ASSIGN(const auto writer, LockCluster(peers_, enrolment_, "rebooting", context_));
    TRY(CheckCanBeSpared());
    TRY(writer->TakePermit(enrolment_.host, "system", context_));
    return OrderReboot(system_, context_);
  }

  const System& system_;
  const model::Enrolment& enrolment_;
  clients::Fleet& peers_;
  std::string boot_id_;
  Context context_;
};

}  // namespace

Status OrderReboot(const System& system, const Context& context) {
  const std::string mark(model::kRebootingFile);
  if (system.files.Stat(mark).ok()) {
    // Whoever left the mark may have died before giving the order. If not, systemd may be past answering.
    if (const Status again = system.services.Reboot(context); !again.ok())
      system.machine.Log(model::kRenewer, "ordering the reboot again: " + again.error().message);
    return {};
  }
  TRY(system.files.Write(mark, "", 0644));
  system.machine.Log(model::kRenewer, "rebooting");
  Status ordered = system.services.Reboot(context);
  if (ordered.Is(ErrorKind::kRefused)) TRY(system.files.Remove(mark));
  return ordered;
}

Status RebootIfRequired(const System& system, size_t width, const Context& context) {
  HostStore store(system.files);
  TRY_ASSIGN(std::optional<RebootNote> note, store.Load<RebootNote>(RebootNote::kFile));
  if (!note && !system.files.Stat(std::string(model::kRebootRequiredFile)).ok()) return {};
  if (system.files.Stat(std::string(model::kRebootingFile)).ok())
    return note ? OrderReboot(system, context) : Status();
  TRY_ASSIGN(const model::UpkeepConfig config, LoadUpkeep(system.files));
  const bool wanted = config.reboot && IsInWindow(config.reboot->window, context.clock().UnixSeconds()) &&
                      system.files.Stat(std::string(model::kRebootRequiredFile)).ok();
  TRY_ASSIGN(const auto enrolment, store.Load<model::Enrolment>(HostStore::kEnrolment));
  if (!enrolment || (!note && !wanted)) return {};

  TRY_ASSIGN(const model::Facts facts, system.machine.ReadFacts());
  TRY_ASSIGN(const auto peers, OpenPeers(system, *enrolment, width));
  Attempt attempt(system, *enrolment, *peers, facts.boot_id, context);
  if (!note) TRY(store.Save(RebootNote::kFile, note.emplace(RebootNote{.boot_id = facts.boot_id})));
  const bool rebooted = note->boot_id != facts.boot_id;
  return rebooted || !wanted ? attempt.Finish(rebooted) : attempt.GoOn(*config.reboot, *note);
}

}  // namespace slipway::node
