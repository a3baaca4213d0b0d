#include "hetzner/actions.h"

#include "base/text.h"
#include "base/units.h"
#include "hetzner/refusal.h"

namespace slipway::fake::cloud {

Value Actions::Start(Job job) {
  Running running{.job = std::move(job)};
  const std::string& command = running.job.command;
  if (!command.empty()) {
    running.id = next_id_++;
    Value& action = shown_[running.id] = Object({{"id", running.id},
                                                 {"command", command},
                                                 {"status", "running"},
                                                 {"progress", 0},
                                                 {"started", FormatTime(clock_.UnixSeconds())},
                                                 {"finished", {}},
                                                 {"resources", Array()},
                                                 {"error", {}}});
    for (const auto* resources : {&running.job.held, &running.job.touched}) {
      for (const Resource& resource : *resources)
        action.Member("resources").Append(Object({{"id", resource.id}, {"type", resource.type}}));
    }
  }
  if (const auto failure = to_fail_.find(command); !immediate_ && failure != to_fail_.end()) {
    to_fail_.erase(failure);
    running.doomed = true;
  }
  const Id id = running.id;
  const Duration due = clock_.Monotonic() + (immediate_ ? 0ms : step_time_ * running.job.steps);
  if (running.job.steps > 0 || !Advance(running)) running_.emplace(due, std::move(running));
  return id == 0 ? Value() : shown_[id];
}

void Actions::RequireIdle(const Resource& resource) const {
  for (const auto& [due, running] : running_) {
    if (!Contains(running.job.held, resource)) continue;
    if (resource.type == Network::kNoun || resource.type == Firewall::kNoun)
      throw Refusal(409, "conflict", fmt::format("the {} is being changed", resource.type));
    throw Refusal(423, "locked", fmt::format("another action runs on the {}", resource.type));
  }
}

bool Actions::FinishDue() {
  const Duration now = clock_.Monotonic();
  bool happened = false;
  for (auto next = running_.begin(); next != running_.end() && next->first <= now;) {
    const bool was_waiting = next->second.took_effect;
    const bool over = Advance(next->second);
    happened = happened || over || !was_waiting;
    next = over ? running_.erase(next) : std::next(next);
  }
  return happened;
}

bool Actions::Advance(Running& running) {
  const Job& job = running.job;
  try {
    if (running.doomed) throw Refusal(500, "action_failed", "Action failed");
    if (!std::exchange(running.took_effect, true) && job.effect) job.effect();
    if (job.settled && !job.settled()) return false;
    Finish(running.id, {});
  } catch (const Refusal& refusal) {
    if (job.undo) job.undo();
    Finish(running.id, Object({{"code", refusal.code}, {"message", refusal.message}}));
  }
  return true;
}

void Actions::Finish(Id id, Value error) {
  if (id == 0) return;
  Value& action = shown_[id];
  action.Set("status", error.is_null() ? "success" : "error");
  action.Set("progress", 100);
  action.Set("finished", FormatTime(clock_.UnixSeconds()));
  action.Set("error", std::move(error));
}

}  // namespace slipway::fake::cloud
