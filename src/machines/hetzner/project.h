// Making, changing and deleting objects in a project so that a lost reply or a kill does no harm.
#pragma once

#include <functional>
#include <mutex>

#include "clients/hetzner.h"
#include "model/cloud.h"

namespace slipway::machines::hetzner {

struct Request {
  std::string path;
  doc::Value body;
  bool on_network = false;  // It collides with any other that is.
  std::string method = "POST";

  bool operator==(const Request&) const = default;
};
using Requests = std::vector<Request>;

// One object of the API.
struct Handle {
  std::string kind;  // "servers"
  std::int64_t id = 0;

  std::string path() const { return fmt::format("/{}/{}", kind, id); }
  Request Action(std::string_view name, doc::Value body = {}, bool on_network = false) const {
    return {fmt::format("{}/actions/{}", path(), name), std::move(body), on_network};
  }
  Request Put(std::string_view member, const doc::Value& value) const {
    return {.path = path(), .body = doc::Object({{member, value}}), .method = "PUT"};
  }
};

// Thread-safe.
class Project {
 public:
  explicit Project(clients::HetznerTransport transport) : api_(std::move(transport)) {}
  clients::Hetzner& api() { return api_; }

  // Once it is neither being made, started nor stopped.
  Result<doc::Value> Read(const Handle& object, const Context& context);
  // Gives the object. If the reply is lost, it looks for one with that name and labels before asking again.
  Result<doc::Value> Create(const std::string& kind, const doc::Value& body, const Context& context);
  // Sends what `lacking` says of the object, which is read if `state` is null. After a failure it is read
  // again, and the work goes on if the outcome was unknown or something else has done a part.
  Status Mend(const Handle& object, doc::Value state,
              const std::function<Requests(const doc::Value&)>& lacking, const Context& context);
  // Absent is success.
  Status Delete(const Handle& object, const Context& context);

  // What was found, and what has been made since.
  model::Cloud known() const;
  void Update(const std::function<void(model::Cloud&)>& edit);
  // Those that every resource gets. A cluster without an ID gets one here.
  doc::Value LabelsFor(const model::Cloud& wanted);

 private:
  // Nothing says that networks' names are unique, so a run that stalled may have made a second.
  Status YieldToOlder(const Handle& made, const std::string& name, const doc::Value& owner,
                      const Context& context);
  Status Send(const Request& request, const Context& context);

  clients::Hetzner api_;
  std::timed_mutex network_;
  mutable std::mutex mutex_;
  model::Cloud known_;
};

}  // namespace slipway::machines::hetzner
