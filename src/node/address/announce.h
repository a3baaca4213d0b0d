// Telling a link's other hosts where an address has moved to.
#pragma once

#include "node/network/netlink.h"

namespace slipway::node {

// Sends one gratuitous ARP request or unsolicited neighbour advertisement. It does not wait.
class Announcer {
 public:
  // `own` is an address of `link`, of the same family.
  static Result<Announcer> Open(const Link& link, const IpAddress& own, const IpAddress& address);
  Status Announce() const;

 private:
  Announcer(Fd socket, std::string destination, std::string packet)
      : socket_(std::move(socket)), destination_(std::move(destination)), packet_(std::move(packet)) {}
  Fd socket_;
  std::string destination_, packet_;
};

}  // namespace slipway::node
