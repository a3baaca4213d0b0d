#include "net/relay.h"

#include <sys/epoll.h>
#include <sys/socket.h>

#include <cerrno>

#include "net/socket.h"

namespace slipway::net {
namespace {

constexpr int kReadsPerTurn = 16;

}  // namespace

Relay::Relay(Fd client, Fd backend) : ends_{End{std::move(client)}, End{std::move(backend)}} {}

void Relay::Notice(Side side, std::uint32_t events) {
  End& end = ends_[side];
  end.readable |= (events & (EPOLLIN | EPOLLERR | EPOLLHUP)) != 0;
  // It had half-closed and is now gone altogether, which no read would tell.
  if ((events & EPOLLERR) != 0 && end.finished) ends_[1 - side].finished = true;
}

Relay::Progress Relay::Pump(std::span<char> scratch) {
  const Progress up = Forward(ends_[kClient], ends_[kBackend], scratch);
  const Progress down = Forward(ends_[kBackend], ends_[kClient], scratch);
  if (ends_[kClient].finished && ends_[kBackend].finished) return Progress::kFinished;
  return up == Progress::kMoreToDo || down == Progress::kMoreToDo ? Progress::kMoreToDo : Progress::kWaiting;
}

void Relay::Cut() {
  for (End& end : ends_) {
    Reset(end.socket);
    end.finished = true;
  }
}

Relay::Progress Relay::Forward(End& from, End& to, std::span<char> scratch) {
  if (!from.finished && !from.unsent.empty()) Deliver(from, to, std::exchange(from.unsent, {}));
  for (int reads = 0; !from.finished && from.readable && from.unsent.empty(); ++reads) {
    if (reads == kReadsPerTurn) return Progress::kMoreToDo;
    const ssize_t count = recv(from.socket.get(), scratch.data(), scratch.size(), 0);
    if (count > 0) {
      from.heard = true;
      backend_spoke_last_ = &from == &ends_[kBackend];
      Deliver(from, to, {scratch.data(), static_cast<size_t>(count)});
    } else if (count == 0 && !from.was_reset) {
      shutdown(to.socket.get(), SHUT_WR);
      from.finished = true;
    } else if (count < 0 && errno == EAGAIN) {
      from.readable = false;
    } else {
      Cut();
    }
  }
  return Progress::kWaiting;
}

void Relay::Deliver(End& from, End& to, std::string_view data) {
  const ssize_t count = send(to.socket.get(), data.data(), data.size(), MSG_NOSIGNAL);
  if (count >= 0 || errno == EAGAIN) {
    from.unsent = data.substr(count > 0 ? static_cast<size_t>(count) : 0);
    return;
  }
  // `to` is gone, but its last words are still passed on. EPIPE means that it closed in good order first.
  to.was_reset = errno != EPIPE;
  to.readable = true;
  from.finished = true;
}

}  // namespace slipway::net
