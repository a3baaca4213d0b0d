// An add-on's objects on their way to the API.
#pragma once

#include <map>
#include <string>

#include "clients/kubernetes.h"
#include "model/addon.h"

namespace slipway::apply {

// Asks the API where each kind lives.
class ObjectPaths {
 public:
  explicit ObjectPaths(clients::Kubernetes& api) : api_(api) {}
  // `space` is for one that has a namespace and names none. kUnavailable while the API lacks the kind.
  Result<std::string> Of(const doc::Value& object, const std::string& space, const Context& context);
  // The same, but nullopt if the API says that it lacks the kind.
  Result<std::optional<std::string>> Find(const doc::Value& object, const std::string& space,
                                          const Context& context);

 private:
  clients::Kubernetes& api_;
  std::map<std::string, doc::Value> resources_;  // By API version.
};

// The same for every version under which the API serves the object.
std::string WithoutVersion(const std::string& path);

// With each placeholder replaced by what it stands for.
doc::Value WithSecrets(const doc::Value& value, const model::Addon& addon);
// The same for an object, which is also put in the form that server-side apply needs for that path.
doc::Value ToApply(const doc::Value& object, const std::string& path, const model::Addon& addon);
// Helm and the API quote what they turn down.
std::string WithoutSecrets(std::string message, const model::Addon& addon);

// Why a Deployment, DaemonSet or StatefulSet has not finished rolling out. Empty if it has.
std::string RolloutProblem(const doc::Value& workload);

}  // namespace slipway::apply
