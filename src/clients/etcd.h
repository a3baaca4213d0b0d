// etcd's JSON gateway, reached through the agent on one member's host.
#pragma once

#include <functional>
#include <string>

#include "clients/fleet.h"
#include "model/observed.h"

namespace slipway::clients {

// Reads the keys under `folder` in pages. `options` has their `limit`, and any other members of a range
// request. `take` gets each key without the folder, and its value. Gives the revision of the last page.
Result<std::int64_t> ReadEtcdFolder(
    const std::string& folder, doc::Value options,
    const std::function<Result<doc::Value>(const doc::Value& range)>& read,
    const std::function<void(const std::string& key, const std::string& value)>& take);

// What etcd may allow a moment later, such as promoting a learner that is still behind, is kUnavailable.
class Etcd {
 public:
  Etcd(Fleet& fleet, std::string host) : fleet_(fleet), host_(std::move(host)) {}

  // The list is read through the leader, so it is never a stale one.
  Result<model::EtcdView> View(const Context& context);
  Result<model::EtcdStatus> OwnStatus(const Context& context);
  Result<doc::Value> Range(const doc::Value& range, const Context& context) {
    return Post("kv/range", range, context);
  }
  Status AddLearner(const std::string& peer_url, const Context& context);
  Status Promote(const std::string& member_id, const Context& context);
  Status Remove(const std::string& member_id, const Context& context);
  // Only the leader can be asked. Returns once the other member leads.
  Status MoveLeader(const std::string& member_id, const Context& context);
  // Drops all history, and returns once the space is free within the database.
  Status Compact(const Context& context);
  // Of this member alone, which answers nothing meanwhile. A leader first hands over to another voter.
  Status Defragment(const Context& context);
  // Lifts the alarms that a lack of space has raised, and no others.
  Status Disarm(const Context& context);

 private:
  Result<doc::Value> Post(std::string_view path, const doc::Value& body, const Context& context,
                          Duration timeout = 20s);

  Fleet& fleet_;
  std::string host_;
};

}  // namespace slipway::clients
