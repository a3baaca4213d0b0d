// The operator's side of a session, over any streams that carry the frames of clients/frames.h.
#pragma once

#include <memory>
#include <optional>

#include "base/process.h"
#include "clients/session.h"

namespace slipway::clients {

// All non-blocking.
struct AgentStreams {
  Fd requests;
  Fd replies;                      // The hello has been read from it.
  Fd errors;                       // Optional. Its last lines explain a lost connection.
  std::optional<Process> carrier;  // Ends with the session.
};

// SIGPIPE must be ignored.
Result<std::unique_ptr<Session>> StartFramedSession(AgentStreams streams);

// Appends what a non-blocking descriptor has to `tail`, of which only the last few thousand bytes are kept.
// Closes the descriptor at the end of its input.
void KeepTail(Fd& fd, std::string& tail);

}  // namespace slipway::clients
