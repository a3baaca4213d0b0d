// TCP and Unix sockets. Every descriptor given out is non-blocking and closed on exec; TCP ones have
// TCP_NODELAY and keep-alive probes.
#pragma once

#include <string>
#include <vector>

#include "base/address.h"
#include "base/fd.h"

namespace slipway::net {

// Call first in main. Limits name look-up to /etc/hosts and DNS: any other module in nsswitch.conf would be
// loaded into a static executable, and can crash it.
void PinNameLookup();

// The addresses of a name, best first, or the address that `host` spells. Failure is kUnavailable.
Result<std::vector<IpAddress>> Resolve(const std::string& host, const Context& context);

// Tries every address of the host. Failure is kUnavailable or kCancelled, and names `where`.
Result<Fd> Connect(const HostPort& where, const Context& context);
Result<Fd> ConnectUnix(const std::string& path, const Context& context);

// Whether a connection failed because nothing answered, as against being refused or reset by the host.
bool IsUnreachable(const Error& error);

// The two halves of a connect, for an event loop: begin, wait until the socket is writable, and finish.
Result<Fd> BeginConnect(const IpAddress& address, int port);
Status FinishConnect(int fd);

// With SO_REUSEADDR. The host is an address or "localhost"; port 0 takes any free port.
Result<Fd> Listen(const HostPort& where);
Result<int> LocalPort(int fd);
Result<IpAddress> RemoteAddress(int fd);
Result<Fd> Accept(int listener, const Context& context);
// Does not wait: the descriptor is invalid if no connection is waiting.
Result<Fd> AcceptWaiting(int listener);

// Closes so that the peer sees a reset, not the end of the data.
void Reset(Fd& socket);

}  // namespace slipway::net
