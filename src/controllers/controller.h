// What the leader's controllers have in common. Each compares all that the mirrors show with what should be,
// over and over, so that it does not matter which events it missed.
#pragma once

#include "controllers/inputs.h"
#include "controllers/mirror.h"

namespace slipway::controllers {

// Runs a controller's tasks, each with a backoff of its own, so that one namespace's trouble delays no other.
class Tasks {
 public:
  Tasks(Api& api, Log log) : api_(api), log_(std::move(log)) {}

  // Passes over a task that has just been tried on the same `state`: it is backing off, or the mirrors have
  // yet to show its work.
  void Run(const std::string& title, const std::string& state, const std::function<Status()>& work,
           const Context& context);
  // The same, and a refusal also becomes an Event on that object, for `kubectl describe`.
  void RunFor(std::string_view kind, const doc::Value& object, std::string_view what,
              const std::string& state, const std::function<Status()>& work, const Context& context);
  // Forgets the tasks that have not come up since the last call.
  void EndPass();

 private:
  struct Last {
    std::string state;
    std::string problem;
    Duration next{};
    int failures = 0;
    bool came_up = true;
  };

  Api& api_;
  Log log_;
  std::map<std::string, Last> last_;
};

struct Pass {
  Api& api;
  const Inputs& inputs;
  Tasks& tasks;
  const Context& context;
};

// One pass. It may keep what it has learnt until the leader's term ends.
using Controller = std::function<void(const Pass&)>;

// On what the controllers have made, and so may delete.
inline constexpr std::string_view kManagedLabel = "slipway.dev/managed";
inline constexpr const char* kManagedSelector = "labelSelector=slipway.dev%2Fmanaged";

// Binds a ClusterRole in that namespace.
doc::Value RoleBinding(std::string_view name, std::string_view role, std::string_view subject_kind,
                       std::string_view subject);
std::string RoleBindingPath(std::string_view space, std::string_view name);

}  // namespace slipway::controllers
