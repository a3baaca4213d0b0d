// A conversation with the agent on one host.
#pragma once

#include <string_view>

#include "base/context.h"
#include "doc/codec.h"
#include "doc/value.h"

namespace slipway::clients {

// Thread-safe: calls run side by side. Destroying it ends the conversation.
class Session {
 public:
  virtual ~Session() = default;

  // The agent's own errors come back with their kinds. If the connection fails, the kind is kUnavailable when
  // the request was surely not sent, and otherwise kOutcomeUnknown. The deadline travels with the request.
  virtual Result<doc::Value> Call(std::string_view method, const doc::Value& arguments, std::string_view body,
                                  const Context& context) = 0;
  // Once true, every call fails.
  virtual bool Broken() const = 0;
};

// Sends one of the requests of model/protocol.h.
template <class Request>
Result<typename Request::Reply> Call(Session& session, const Request& request, const Context& context,
                                     std::string_view body = {}) {
  TRY_ASSIGN(const doc::Value reply, session.Call(Request::kMethod, doc::Encode(request), body, context));
  return doc::Decode<typename Request::Reply>(reply).Within(Request::kMethod);
}

}  // namespace slipway::clients
