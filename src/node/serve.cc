#include "node/serve.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <map>
#include <mutex>
#include <thread>

#include "base/files.h"
#include "clients/frames.h"

namespace slipway::node {
namespace {

// An operator that takes nothing for this long is gone, even if its connection has not said so.
constexpr Duration kWriteTimeout = 5min;
// Fewer switches between sshd and us while an artifact arrives.
constexpr int kInputPipeSize = 1 << 20;

Result<std::string> EncodeReply(std::int64_t id, Result<doc::Value> outcome) {
  doc::Value header = doc::Object({{"id", id}});
  if (outcome.ok()) {
    header.Set("result", std::move(*outcome));
  } else {
    const Error& error = outcome.error();
    header.Set("error", doc::Object({{"kind", Name(error.kind)}, {"message", error.message}}));
  }
  return clients::EncodeFrameStart(header, 0);
}

class Server {
 public:
  Server(int output, const SessionHandler& handler, const Context& context)
      : output_(output), handler_(handler), session_(context.Child()) {}

  Status Run(int input) {
    Write(clients::HelloLine());
    const Error end = ReadRequests(input);
    session_.Cancel();
    handler_.disconnect();
    for (auto& [id, request] : requests_) request.thread.join();
    return end.kind == ErrorKind::kRefused ? Status(end) : Status();
  }

 private:
  struct Request {
    Context context;
    std::atomic<bool> answered = false;
    std::thread thread;
  };

  Error ReadRequests(int input) {
    clients::FrameReader reader;
    for (;;) {
      TRY(WaitFor(input, POLLIN, session_));
      TRY_ASSIGN(std::optional<clients::Frame> frame, reader.ReadFrom(input));
      if (frame) TRY(Dispatch(std::move(*frame)));
    }
  }

  Status Dispatch(clients::Frame frame) {
    ForgetAnswered();
    const std::int64_t id = frame.header["id"].integer();
    const auto running = requests_.find(id);
    if (frame.header["cancel"].flag()) {
      if (running != requests_.end()) running->second.context.Cancel();
    } else if (running != requests_.end()) {
      return Refused("two requests have the id {}", id);
    } else if (requests_.size() >= kMaxRunningRequests) {
      Reply(id, Unavailable("the agent is busy with {} requests", requests_.size()));
    } else {
      Start(id, std::move(frame));
    }
    return {};
  }

  void Start(std::int64_t id, clients::Frame frame) {
    Request& request = requests_[id];
    request.context = session_.Child();
    if (const doc::Value& timeout = frame.header["timeout"]; timeout.is_integer()) {
      request.context = request.context.WithTimeout(Duration(timeout.integer()));
    }
    request.thread = std::thread([this, id, &request, call = std::move(frame)] {
      Reply(id, handler_.handle(call.header["method"].text(), call.header["arguments"], call.body,
                                request.context));
      request.answered = true;
    });
  }

  void ForgetAnswered() {
    for (auto& [id, request] : requests_) {
      if (request.answered) request.thread.join();
    }
    std::erase_if(requests_, [](const auto& entry) { return !entry.second.thread.joinable(); });
  }

  void Reply(std::int64_t id, Result<doc::Value> outcome) {
    const Result<std::string> reply = EncodeReply(id, std::move(outcome));
    Write(reply.ok() ? *reply : *EncodeReply(id, reply.error().Within("the reply is too long")));
  }

  void Write(std::string_view bytes) {
    const std::lock_guard lock(writing_);
    if (session_.Cancelled()) return;
    if (!WriteAll(output_, bytes, session_.WithTimeout(kWriteTimeout)).ok()) session_.Cancel();
  }

  int output_;
  const SessionHandler& handler_;
  Context session_;
  std::mutex writing_;
  std::map<std::int64_t, Request> requests_;  // Changed only by the reading thread.
};

}  // namespace

Status Serve(int input, int output, const SessionHandler& handler, const Context& context) {
  TRY(SetNonBlocking(input));
  TRY(SetNonBlocking(output));
  fcntl(input, F_SETPIPE_SZ, kInputPipeSize);  // Fails, harmlessly, on a socket.
  return Server(output, handler, context).Run(input);
}

void RemoveAgentCopy(const std::string& executable) {
  const std::string folder = ParentOf(executable);
  if (!executable.starts_with(fmt::format("{}/{}", folder, clients::kAgentCopyPrefix))) return;
  unlink(executable.c_str());
  for (const std::string& name : ListDirectory(folder).ValueOr({})) {
    if (!name.starts_with(clients::kAgentCopyPrefix)) continue;
    const std::string owner = "/proc/" + name.substr(clients::kAgentCopyPrefix.size());
    if (access(owner.c_str(), F_OK) != 0) unlink((folder + "/" + name).c_str());
  }
  rmdir(folder.c_str());
}

}  // namespace slipway::node
