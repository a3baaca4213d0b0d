// Answers the requests of model/protocol.h for one session.
#pragma once

#include <memory>
#include <string_view>

#include "doc/value.h"
#include "node/system.h"

namespace slipway::node {

// Thread-safe. Several agents, in several processes, may serve one host at once.
class Agent {
 public:
  explicit Agent(System system);
  ~Agent();

  // `context` is cancelled when the caller gives up or goes away.
  Result<doc::Value> Handle(std::string_view method, const doc::Value& arguments, std::string_view body,
                            const Context& context);
  // The session has ended: gives up its lock. Calls that are under way may still finish.
  void Disconnect(const Context& context);

 private:
  class Handlers;
  std::unique_ptr<Handlers> handlers_;
};

}  // namespace slipway::node
