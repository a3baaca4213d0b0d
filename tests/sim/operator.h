// Someone who runs Slipway against a simulated world: the real planner and executor, and for each session a
// real agent. Like the real one it keeps nothing between commands.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "apply/apply.h"
#include "sim/world.h"

namespace slipway::sim {

// What befalls one request of a command.
struct Fault {
  enum class Kind {
    kKillBefore,
    kKillDuring,  // While the agent first waits for something.
    kKillAfter,
    kVanishAfter,  // As a kill, but the hosts never learn that the sessions have ended.
    kLoseReply,    // That session breaks, and the command goes on.
  };
  Kind kind = Kind::kKillAfter;
  size_t request = 0;                   // Its place in Report::requests.
  std::optional<model::Action> within;  // If set, it counts from the start of the first such step.
};

struct Request {
  std::string host;  // "hetzner" for a request to the cloud, or a script that makes a new server trusted.
  std::string method;
  std::string step;      // Its ID; empty while planning.
  bool changed = false;  // The world is different for it.
  bool waited = false;
};

struct Report {
  model::Plan plan;
  std::string errors;  // Refusals and failures, a line for each: "cp-1: why".
  std::vector<Request> requests;
  std::vector<std::string> stopped;  // "cp-1/etcd" for each process that was stopped or restarted, in order.
  std::string shown;                 // The plan, the progress and the errors.

  bool ok() const { return errors.empty(); }
};

struct Operator {
  World& world;
  std::string who = "alice";
  std::optional<Fault> fault;
  bool has_artifacts = true;
  bool observer = false;  // Their key is an observer's.
  // If not 0, steps run in another order that their dependencies allow, as they may when run side by side.
  unsigned order_seed = 0;
  // Called as each step starts, for whatever else happens meanwhile.
  std::function<void(const model::Step&)> meanwhile;
  // Called whenever the command itself sleeps.
  std::function<void()> while_waiting;
  bool stage = false;  // As `apply --stage`.
  // Called with each plan that is shown.
  std::function<void(const model::Plan&)> on_plan;
  // Called before each request, with Request::host, for whatever happens between two. It takes the place of
  // `fault`: what it returns befalls that request.
  std::function<std::optional<Fault::Kind>(const std::string& host)> before_request;

  Report Plan(const spec::Spec& spec) const;
  Report Apply(const spec::Spec& spec) const;
  Report Replace(const spec::Spec& spec, const std::string& host) const;
  // `what` is the words after `rotate`.
  Report Rotate(const spec::Spec& spec, const std::string& what, bool drop_old = false) const;
  Report Restore(const spec::Spec& spec, const apply::BackupFile& backup) const;
  Report Rebuild(const spec::Spec& spec, const std::string& member) const;
  Report Chore(const spec::Spec& spec, const apply::Planner& planner) const;
  Report Reboot(const spec::Spec& spec, const std::string& host) const;
  Report Destroy(const spec::Spec& spec) const;
  // As a signer does by itself, with provider boot.
  Report Found(const spec::Spec& spec, const std::string& signers_key) const;
  Report Admit(const spec::Spec& spec, const std::vector<model::Candidate>& candidates) const;
  // A plan, and much later its effects.
  Result<apply::Prepared> Prepare(const spec::Spec& spec) const;
  Report Execute(const spec::Spec& spec, const apply::Prepared& prepared) const;
  // A session of its own with one host's agent.
  Result<std::unique_ptr<clients::Session>> Connect(const std::string& host) const;
};

// What the host's renewer does each time that it wakes. It never does by itself here.
Status RunRenewer(World& world, const std::string& host);
// The same for its backups, defragmenting and reboots.
Status RunUpkeep(World& world, const std::string& host);

}  // namespace slipway::sim
