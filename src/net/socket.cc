#include "net/socket.h"

#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <nss.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <future>
#include <thread>

#include "base/text.h"

namespace slipway::net {
namespace {

using Addresses = std::vector<IpAddress>;

constexpr int kStream = SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC;
// The most that one address may take while others are waiting to be tried.
constexpr Duration kPatiencePerAddress = 5s;

struct SocketAddress {
  union {
    sockaddr any;
    sockaddr_in v4;
    sockaddr_in6 v6{};
  };
  socklen_t size = sizeof(v6);
};

SocketAddress ToSocketAddress(const IpAddress& address, int port) {
  SocketAddress result;
  const std::string bytes = address.Bytes();
  const std::uint16_t network_port = htons(static_cast<std::uint16_t>(port));
  if (address.is_v6()) {
    result.v6 = {.sin6_family = AF_INET6, .sin6_port = network_port};
    std::memcpy(&result.v6.sin6_addr, bytes.data(), sizeof(in6_addr));
  } else {
    result.v4 = {.sin_family = AF_INET, .sin_port = network_port};
    std::memcpy(&result.v4.sin_addr, bytes.data(), sizeof(in_addr));
    result.size = sizeof(sockaddr_in);
  }
  return result;
}

std::optional<IpAddress> FromSocketAddress(const sockaddr* address) {
  const auto from = [](const auto& raw) {
    return IpAddress::FromBytes({reinterpret_cast<const char*>(&raw), sizeof(raw)});
  };
  if (address->sa_family == AF_INET) return from(reinterpret_cast<const sockaddr_in*>(address)->sin_addr);
  if (address->sa_family == AF_INET6) return from(reinterpret_cast<const sockaddr_in6*>(address)->sin6_addr);
  return std::nullopt;
}

void SetOption(int fd, int level, int name, int value) { setsockopt(fd, level, name, &value, sizeof(value)); }

// A peer that vanished is noticed within a minute.
void TuneConnection(int fd) {
  SetOption(fd, IPPROTO_TCP, TCP_NODELAY, 1);
  SetOption(fd, SOL_SOCKET, SO_KEEPALIVE, 1);
  SetOption(fd, IPPROTO_TCP, TCP_KEEPIDLE, 30);
  SetOption(fd, IPPROTO_TCP, TCP_KEEPINTVL, 10);
  SetOption(fd, IPPROTO_TCP, TCP_KEEPCNT, 3);
}

// Whatever the reason, nothing was sent, and a later attempt may work.
Error ConnectError(int code) { return Unavailable("{}", std::generic_category().message(code)); }

Result<Addresses> LookUp(const std::string& name) {
  const addrinfo hints{.ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int code = getaddrinfo(name.c_str(), nullptr, &hints, &found); code != 0) {
    return Unavailable("{}", gai_strerror(code));
  }
  Addresses addresses;
  for (const addrinfo* entry = found; entry != nullptr; entry = entry->ai_next) {
    const std::optional<IpAddress> address = FromSocketAddress(entry->ai_addr);
    if (address && !Contains(addresses, *address)) addresses.push_back(*address);
  }
  freeaddrinfo(found);
  if (addresses.empty()) return Unavailable("it has no address");
  return addresses;
}

// getaddrinfo cannot be interrupted, so it runs on a thread that can be left behind.
Result<Addresses> LookUpWithin(const std::string& name, const Context& context) {
  TRY(context.Check());
  std::packaged_task<Result<Addresses>()> task([name] { return LookUp(name); });
  std::future<Result<Addresses>> answer = task.get_future();
  std::thread(std::move(task)).detach();
  while (answer.wait_for(std::min(context.Remaining(), Context::kCheckInterval)) !=
         std::future_status::ready) {
    TRY(context.Check());
  }
  return answer.get();
}

Result<Fd> ConnectTo(const IpAddress& address, int port, const Context& context) {
  TRY(context.Check());
  TRY_ASSIGN(Fd fd, BeginConnect(address, port));
  TRY(WaitFor(fd.get(), POLLOUT, context));
  TRY(FinishConnect(fd.get()));
  return fd;
}

}  // namespace

void PinNameLookup() { __nss_configure_lookup("hosts", "files dns"); }

Result<Addresses> Resolve(const std::string& host, const Context& context) {
  if (const Result<IpAddress> literal = IpAddress::Parse(host); literal.ok()) return Addresses{*literal};
  return LookUpWithin(host, context).Within("cannot look up " + Printable(host));
}

Result<Fd> Connect(const HostPort& where, const Context& context) {
  TRY_ASSIGN(const Addresses addresses, Resolve(where.host, context));
  std::optional<Error> first_failure;
  for (size_t i = 0; i < addresses.size(); ++i) {
    const auto left = static_cast<Duration::rep>(addresses.size() - i);
    const Duration share = std::min(context.Remaining() / left, kPatiencePerAddress);
    Result<Fd> fd = ConnectTo(addresses[i], where.port, left == 1 ? context : context.WithTimeout(share));
    if (fd.ok() || fd.Is(ErrorKind::kCancelled)) return fd;
    if (!first_failure) first_failure = fd.error();
  }
  return first_failure->Within("cannot connect to " + where.ToString());
}

Result<Fd> ConnectUnix(const std::string& path, const Context& context) {
  const std::string action = "cannot connect to " + path;
  sockaddr_un address{.sun_family = AF_UNIX};
  if (path.size() >= sizeof(address.sun_path))
    return Refused("{}: the path is too long for a socket", action);
  path.copy(address.sun_path, path.size());
  Fd fd(socket(AF_UNIX, kStream, 0));
  if (!fd.valid()) return ConnectError(errno).Within(action);
  while (connect(fd.get(), reinterpret_cast<const sockaddr*>(&address), sizeof(address)) != 0) {
    if (errno != EAGAIN) return ConnectError(errno).Within(action);
    // The listener's queue is full, and there is no event for its having room again.
    TRY(context.Sleep(10ms).Within(action));
  }
  return fd;
}

bool IsUnreachable(const Error& error) {
  return std::ranges::any_of(
      std::array{EHOSTUNREACH, EHOSTDOWN, ENETUNREACH, ENETDOWN, ETIMEDOUT},
      [&error](int code) { return error.message.ends_with(ConnectError(code).message); });
}

Result<Fd> BeginConnect(const IpAddress& address, int port) {
  const SocketAddress peer = ToSocketAddress(address, port);
  Fd fd(socket(peer.any.sa_family, kStream, 0));
  if (!fd.valid()) return ConnectError(errno);
  TuneConnection(fd.get());
  if (connect(fd.get(), &peer.any, peer.size) != 0 && errno != EINPROGRESS) return ConnectError(errno);
  return fd;
}

Status FinishConnect(int fd) {
  int code = 0;
  socklen_t size = sizeof(code);
  if (getsockopt(fd, SOL_SOCKET, SO_ERROR, &code, &size) != 0) code = errno;
  return code == 0 ? Status() : ConnectError(code);
}

Result<Fd> Listen(const HostPort& where) {
  const std::string action = "cannot listen on " + where.ToString();
  TRY_ASSIGN(const IpAddress address,
             IpAddress::Parse(where.host == "localhost" ? "127.0.0.1" : where.host).Within(action));
  const SocketAddress local = ToSocketAddress(address, where.port);
  Fd fd(socket(local.any.sa_family, kStream, 0));
  if (!fd.valid()) return SystemError(action);
  SetOption(fd.get(), SOL_SOCKET, SO_REUSEADDR, 1);
  if (bind(fd.get(), &local.any, local.size) != 0 || listen(fd.get(), SOMAXCONN) != 0)
    return SystemError(action);
  return fd;
}

Result<int> LocalPort(int fd) {
  SocketAddress local;
  if (getsockname(fd, &local.any, &local.size) != 0) return SystemError("getsockname");
  return ntohs(local.any.sa_family == AF_INET6 ? local.v6.sin6_port : local.v4.sin_port);
}

Result<Fd> AcceptWaiting(int listener) {
  Fd fd(accept4(listener, nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
  if (fd.valid()) {
    TuneConnection(fd.get());
  } else if (errno != EAGAIN && errno != EINTR && errno != ECONNABORTED) {
    return SystemError("cannot accept a connection");
  }
  return fd;
}

Result<IpAddress> RemoteAddress(int fd) {
  SocketAddress remote;
  if (getpeername(fd, &remote.any, &remote.size) != 0) return SystemError("getpeername");
  const bool v6 = remote.any.sa_family == AF_INET6;
  const void* bytes = v6 ? static_cast<const void*>(&remote.v6.sin6_addr) : &remote.v4.sin_addr;
  return IpAddress::FromBytes({static_cast<const char*>(bytes), v6 ? size_t{16} : size_t{4}})
      .value_or(IpAddress());
}

Result<Fd> Accept(int listener, const Context& context) {
  for (;;) {
    TRY(WaitFor(listener, POLLIN, context));
    TRY_ASSIGN(Fd fd, AcceptWaiting(listener));
    if (fd.valid()) return fd;
  }
}

void Reset(Fd& socket) {
  const linger abort{.l_onoff = 1, .l_linger = 0};
  if (socket.valid()) setsockopt(socket.get(), SOL_SOCKET, SO_LINGER, &abort, sizeof(abort));
  socket.Close();
}

}  // namespace slipway::net
