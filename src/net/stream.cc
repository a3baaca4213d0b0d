#include "net/stream.h"

#include <poll.h>
#include <sys/socket.h>

#include <cerrno>

namespace slipway::net {
namespace {

class Plain final : public Stream {
 public:
  explicit Plain(Fd socket) : socket_(std::move(socket)) {}

  Result<size_t> Read(std::span<char> buffer, const Context& context) override {
    Result<size_t> count = ReadSome(socket_.get(), buffer, context);
    if (reset_ && count.ok() && *count == 0) return SystemError("read", ECONNRESET);
    return count;
  }

  Status Write(std::string_view data, const Context& context) override {
    while (!data.empty()) {
      const ssize_t count = send(socket_.get(), data.data(), data.size(), MSG_NOSIGNAL);
      if (count >= 0) {
        data.remove_prefix(static_cast<size_t>(count));
      } else if (errno == EAGAIN) {
        TRY(WaitFor(socket_.get(), POLLOUT, context));
      } else if (errno != EINTR) {
        reset_ |= errno == ECONNRESET;
        return SystemError("write");
      }
    }
    return {};
  }

  bool IsIdle() override {
    pollfd watched{.fd = socket_.get(), .events = POLLIN};
    return poll(&watched, 1, 0) == 0;
  }

  Fd& socket() override { return socket_; }

 private:
  Fd socket_;
  // The kernel reports a reset once. If a write got it, a read would see what looks like an orderly close.
  bool reset_ = false;
};

}  // namespace

std::unique_ptr<Stream> PlainStream(Fd socket) { return std::make_unique<Plain>(std::move(socket)); }

}  // namespace slipway::net
