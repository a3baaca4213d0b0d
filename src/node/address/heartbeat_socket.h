// Heartbeats over UDP, between hosts on one link.
#pragma once

#include <utility>
#include <vector>

#include "base/fd.h"
#include "node/address/election.h"

namespace slipway::node {

// `subject` is the virtual address.
std::string EncodeHeartbeat(const Heartbeat& heartbeat, const IpAddress& subject);
std::optional<Heartbeat> DecodeHeartbeat(std::string_view bytes, const IpAddress& subject);

class HeartbeatSocket {
 public:
  static Result<HeartbeatSocket> Open(const IpAddress& own, const IpAddress& subject);

  // Neither call waits.
  Status Send(const IpAddress& peer, const Heartbeat& heartbeat) const;
  // With their senders. Drops what crossed a router, has another format or is about another address.
  std::vector<std::pair<IpAddress, Heartbeat>> Receive() const;
  int fd() const { return socket_.get(); }

 private:
  HeartbeatSocket(Fd socket, const IpAddress& subject) : socket_(std::move(socket)), subject_(subject) {}
  Fd socket_;
  IpAddress subject_;
};

}  // namespace slipway::node
