// A port on loopback that refuses connections, and that no other process can take meanwhile.
#pragma once

#include <netinet/in.h>
#include <sys/socket.h>

#include "net/socket.h"
#include "support/testing.h"

namespace slipway::testing {

class ClosedPort {
 public:
  ClosedPort() {
    const sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    if (bind(socket_.get(), reinterpret_cast<const sockaddr*>(&address), sizeof(address)) != 0) {
      throw std::runtime_error("cannot reserve a port");
    }
  }
  HostPort where() const { return {"127.0.0.1", Must(net::LocalPort(socket_.get()))}; }

 private:
  Fd socket_{socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)};
};

}  // namespace slipway::testing
