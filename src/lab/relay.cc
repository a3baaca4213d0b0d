#include "lab/relay.h"

#include <sys/socket.h>
#include <unistd.h>

#include <thread>

#include "lab/network.h"

namespace slipway::lab {
namespace {

Status Copy(int from, int to, const Context& context) {
  std::vector<char> buffer(size_t{256} << 10);
  while (true) {
    TRY_ASSIGN(const size_t count, ReadSome(from, buffer, context));
    if (count == 0) return {};
    TRY(WriteAll(to, {buffer.data(), count}, context));
  }
}

}  // namespace

Status RelayStandardStreams(const Lab& lab, const IpAddress& address, int port, const Context& context) {
  TRY_ASSIGN(const Fd connection, Network(lab).Connect(address, port, context.WithTimeout(30s)));
  const Context sending = context.Child();
  const std::jthread sender([&] {
    // A failure here shows on the receiving side too.
    std::ignore = Copy(STDIN_FILENO, connection.get(), sending);
    shutdown(connection.get(), SHUT_WR);
  });
  Status received = Copy(connection.get(), STDOUT_FILENO, context);
  sending.Cancel();
  return received;
}

}  // namespace slipway::lab
