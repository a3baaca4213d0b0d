// A provider that makes more than machines.
#pragma once

#include <string>

#include "base/context.h"
#include "model/cloud.h"
#include "model/plan.h"

namespace slipway::machines {

// Thread-safe. Each change looks before it acts, so it can be repeated from anywhere, and needs a Survey
// first.
class Cloud {
 public:
  virtual ~Cloud() = default;

  // What carries the cluster's labels, and what the file names of others'.
  virtual Result<model::Cloud> Find(const Context& context) = 0;
  // That, and what the provider offers.
  virtual Result<model::CloudView> Survey(const Context& context) = 0;
  // Adds the names and addresses that others have taken.
  virtual Status FindTaken(model::CloudView& view, const Context& context) = 0;
  // Adds what the cluster's controllers have made. `volumes` are the IDs that its PersistentVolumes name.
  virtual Status FindLeftovers(model::CloudView& view, const std::vector<std::string>& volumes,
                               const Context& context) = 0;

  // Carries out a create-resource or change-resource step. With `serving`, the API is up.
  virtual Status Provide(const model::Step& step, const model::Cloud& wanted, bool serving,
                         const Context& context) = 0;
  // Absent is success.
  virtual Status Remove(const std::string& target, const Context& context) = 0;
  // Makes the server if it is absent, powers it on if it is off, and returns when SSH answers.
  virtual Status StartServer(const std::string& host, const model::Cloud& wanted, const Context& context) = 0;
  // Powers it off, gives it its type and placement group, and starts it again.
  virtual Status Resize(const std::string& host, const model::Cloud& wanted, const Context& context) = 0;
  // What was found, and what has been made since.
  virtual model::Cloud Known() const = 0;
};

}  // namespace slipway::machines
