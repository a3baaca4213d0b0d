// Changes that take time.
#pragma once

#include <functional>
#include <set>

#include "base/context.h"
#include "hetzner/records.h"

namespace slipway::fake::cloud {

struct Resource {
  std::string_view type;
  Id id = 0;
  bool operator==(const Resource&) const = default;
};

template <class T>
Resource ResourceOf(const T& record) {
  return {T::kNoun, record.id};
}

struct Job {
  std::string command;            // Empty for something that just happens, with no action to show for it.
  std::vector<Resource> held;     // Refuse other changes meanwhile.
  std::vector<Resource> touched;  // Only named in the action.
  int steps = 1;                  // How many action times it takes.
  std::function<void()> effect;   // May throw a Refusal, which becomes the action's error.
  std::function<bool()> settled;  // Asked after the effect, until it says that the action is over.
  std::function<void()> undo;     // Called if the action fails.
};

class Actions {
 public:
  Actions(Clock& clock, Duration step_time) : clock_(clock), step_time_(step_time) {}

  // Gives the action as the API shows it. One of no steps has finished by then.
  Value Start(Job job);
  // Throws `locked` or `conflict` while an action holds the resource.
  void RequireIdle(const Resource& resource) const;
  // Whether anything happened.
  bool FinishDue();

  void FailNext(const std::string& command) { to_fail_.insert(command); }
  // What is started meanwhile is due at once, and is spared by FailNext.
  void set_immediate(bool immediate) { immediate_ = immediate; }
  const std::map<Id, Value>& all() const { return shown_; }

 private:
  struct Running {
    Id id = 0;
    Job job;
    bool doomed = false;
    bool took_effect = false;
  };
  // Whether it is over.
  bool Advance(Running& running);
  void Finish(Id id, Value error);

  Clock& clock_;
  const Duration step_time_;
  bool immediate_ = false;
  Id next_id_ = 5'000'000'001;
  std::map<Id, Value> shown_;
  std::multimap<Duration, Running> running_;  // By when they are due.
  std::multiset<std::string> to_fail_;
};

}  // namespace slipway::fake::cloud
