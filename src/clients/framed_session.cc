#include "clients/framed_session.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>
#include <thread>

#include "base/text.h"
#include "clients/frames.h"

namespace slipway::clients {
namespace {

// A frame on its way out, and what became of it.
struct Exchange {
  std::string start;
  std::string_view body;  // The caller's, for as long as it waits.
  size_t written = 0;
  std::optional<Result<doc::Value>> outcome;

  bool sent() const { return written == start.size() + body.size(); }
  std::string_view NextBytes() const {
    return written < start.size() ? std::string_view(start).substr(written)
                                  : body.substr(written - start.size());
  }
};

// A little less than our own, so that the agent's account of a timeout arrives before we stop listening.
doc::Value TimeoutForAgent(const Context& context) {
  const Duration left = context.Remaining();
  if (left > 24h * 365) return {};
  return (left - std::min<Duration>(left / 10, 1s)).count();
}

Result<doc::Value> OutcomeOf(doc::Value reply) {
  const doc::Value& error = reply["error"];
  if (error.is_null()) return std::move(reply.Member("result"));
  return Error{ErrorKindNamed(error["kind"].text()), Printable(error["message"].text())};
}

// One thread does all the reading and writing, so that a caller can leave at any moment without tearing a
// frame.
class FramedSession final : public Session {
 public:
  FramedSession(AgentStreams streams, Fd wake)
      : streams_(std::move(streams)), wake_(std::move(wake)), pump_([this] { Pump(); }) {}

  ~FramedSession() override {
    Break("the session has ended");
    Wake();
    pump_.join();
  }

  Result<doc::Value> Call(std::string_view method, const doc::Value& arguments, std::string_view body,
                          const Context& context) override {
    TRY(context.Check());
    const std::int64_t id = ++last_id_;
    const doc::Value header = doc::Object(
        {{"id", id}, {"method", method}, {"arguments", arguments}, {"timeout", TimeoutForAgent(context)}});
    const auto exchange = std::make_shared<Exchange>(Exchange{.body = body});
    TRY_ASSIGN(exchange->start, EncodeFrameStart(header, body.size()).Within(method));

    std::unique_lock lock(mutex_);
    if (broken_) return Unavailable("{}", *broken_);
    waiting_[id] = exchange;
    Enqueue(exchange);
    while (!exchange->outcome) {
      if (const Status status = context.Check(); !status.ok()) return Abandon(id, exchange, status.error());
      settled_.wait_for(lock, std::min(context.Remaining(), Context::kCheckInterval));
    }
    return std::move(*exchange->outcome);
  }

  bool Broken() const override {
    const std::lock_guard lock(mutex_);
    return broken_.has_value();
  }

 private:
  void Wake() const { eventfd_write(wake_.get(), 1); }

  // With the mutex held.
  void Enqueue(std::shared_ptr<Exchange> exchange) {
    outgoing_.push_back(std::move(exchange));
    Wake();
  }

  // With the mutex held.
  Error Abandon(std::int64_t id, const std::shared_ptr<Exchange>& exchange, const Error& why) {
    waiting_.erase(id);
    if (exchange->written == 0) {
      std::erase(outgoing_, exchange);
      return why;
    }
    if (!exchange->sent()) exchange->start += std::exchange(exchange->body, {});
    const doc::Value cancel = doc::Object({{"id", id}, {"cancel", true}});
    Enqueue(std::make_shared<Exchange>(Exchange{.start = *EncodeFrameStart(cancel, 0)}));
    return why.kind == ErrorKind::kCancelled ? why : OutcomeUnknown("the host did not answer in time");
  }

  void Break(const std::string& why) {
    const std::lock_guard lock(mutex_);
    broken_ = why;
    for (const auto& [id, exchange] : waiting_) {
      exchange->outcome = Error{exchange->sent() ? ErrorKind::kOutcomeUnknown : ErrorKind::kUnavailable, why};
    }
    waiting_.clear();
    outgoing_.clear();
    settled_.notify_all();
  }

  // Whether bytes are left over.
  Result<bool> WriteRequests() {
    const std::lock_guard lock(mutex_);
    while (!outgoing_.empty()) {
      Exchange& exchange = *outgoing_.front();
      const std::string_view bytes = exchange.NextBytes();
      const ssize_t count = write(streams_.requests.get(), bytes.data(), bytes.size());
      if (count < 0 && (errno == EAGAIN || errno == EINTR)) return true;
      if (count < 0) return SystemError("the connection broke");
      exchange.written += static_cast<size_t>(count);
      if (exchange.sent()) outgoing_.pop_front();
    }
    return false;
  }

  Status ReadReplies() {
    for (;;) {
      TRY_ASSIGN(std::optional<Frame> frame, reader_.ReadFrom(streams_.replies.get()));
      if (!frame) return {};
      const std::lock_guard lock(mutex_);
      const auto found = waiting_.find(frame->header["id"].integer());
      if (found == waiting_.end()) continue;
      if (!found->second->sent()) return Refused("the agent answered a request before it was sent");
      found->second->outcome = OutcomeOf(std::move(frame->header));
      waiting_.erase(found);
      settled_.notify_all();
    }
  }

  Status PumpOnce() {
    TRY_ASSIGN(const bool more, WriteRequests());
    std::array<pollfd, 4> watched{{{.fd = wake_.get(), .events = POLLIN},
                                   {.fd = streams_.errors.get(), .events = POLLIN},
                                   {.fd = streams_.replies.get(), .events = POLLIN},
                                   {.fd = more ? streams_.requests.get() : -1, .events = POLLOUT}}};
    if (poll(watched.data(), watched.size(), -1) < 0 && errno != EINTR) return SystemError("poll");
    eventfd_t wakes = 0;
    if (watched[0].revents != 0) eventfd_read(wake_.get(), &wakes);
    if (watched[1].revents != 0) KeepTail(streams_.errors, last_errors_);
    return watched[2].revents != 0 ? ReadReplies() : Status();
  }

  void Pump() {
    while (!Broken()) {
      const Status status = PumpOnce();
      if (status.ok()) continue;
      KeepTail(streams_.errors, last_errors_);
      const std::string_view said = Trim(last_errors_);
      Break(fmt::format("lost the agent: {}", said.empty() ? status.error().message : Printable(said)));
    }
    streams_.requests.Close();
  }

  AgentStreams streams_;
  Fd wake_;
  FrameReader reader_;
  std::string last_errors_;
  std::atomic<std::int64_t> last_id_ = 0;

  mutable std::mutex mutex_;
  std::condition_variable settled_;
  std::deque<std::shared_ptr<Exchange>> outgoing_;
  std::map<std::int64_t, std::shared_ptr<Exchange>> waiting_;
  std::optional<std::string> broken_;

  std::thread pump_;
};

}  // namespace

Result<std::unique_ptr<Session>> StartFramedSession(AgentStreams streams) {
  Fd wake(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK));
  if (!wake.valid()) return SystemError("eventfd");
  return std::make_unique<FramedSession>(std::move(streams), std::move(wake));
}

void KeepTail(Fd& fd, std::string& tail) {
  if (!fd.valid()) return;
  std::array<char, 4096> buffer;
  const ssize_t count = read(fd.get(), buffer.data(), buffer.size());
  if (count > 0) {
    if (tail.size() > buffer.size()) tail.erase(0, tail.size() - buffer.size());
    tail.append(buffer.data(), static_cast<size_t>(count));
  } else if (count == 0 || (errno != EAGAIN && errno != EINTR)) {
    fd.Close();
  }
}

}  // namespace slipway::clients
