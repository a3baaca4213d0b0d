#include "base/fd.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

namespace slipway {

Fd& Fd::operator=(Fd&& other) noexcept {
  if (this != &other) {
    Close();
    fd_ = other.Release();
  }
  return *this;
}

void Fd::Close() {
  if (valid()) close(Release());
}

Status SetNonBlocking(int fd) {
  const int flags = fcntl(fd, F_GETFL);
  if (flags < 0 || fcntl(fd, F_SETFL, flags | O_NONBLOCK) < 0) return SystemError("fcntl");
  return {};
}

Status WaitFor(int fd, short events, const Context& context) {
  for (;;) {
    TRY(context.Check());
    TRY_ASSIGN(const bool ready, context.Poll(fd, events, Duration::max()));
    if (ready) return {};
  }
}

Result<size_t> ReadSome(int fd, std::span<char> buffer, const Context& context) {
  for (;;) {
    TRY(WaitFor(fd, POLLIN, context));
    const ssize_t count = read(fd, buffer.data(), buffer.size());
    if (count >= 0) return static_cast<size_t>(count);
    if (errno != EINTR && errno != EAGAIN) return SystemError("read");
  }
}

Status WriteAll(int fd, std::string_view data, const Context& context) {
  while (!data.empty()) {
    const ssize_t count = write(fd, data.data(), data.size());
    if (count >= 0) {
      data.remove_prefix(static_cast<size_t>(count));
    } else if (errno == EAGAIN) {
      TRY(WaitFor(fd, POLLOUT, context));
    } else if (errno != EINTR) {
      return SystemError("write");
    }
  }
  return {};
}

}  // namespace slipway
