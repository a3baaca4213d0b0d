// The kubelet reads its renewed serving certificate, but shows it only to a client that sends a server name.
// The API server dials an address, and so is shown the one that the kubelet started with.
#pragma once

#include "crypto/certificate.h"
#include "node/system.h"

namespace slipway::node {

// Restarts the kubelet before that one ends, and no more often. Pods keep running.
class KubeletServer {
 public:
  // `width` is as in clients::Fleet.
  KubeletServer(const System& system, size_t width) : system_(system), width_(width) {}

  // A host of etcd or the control plane first takes the cluster's lock and permit, and fails, to be asked
  // again later, while it cannot.
  Status RestartIfDue(const Context& context);

 private:
  Status Restart(const Context& context);

  const System& system_;
  size_t width_;
  std::string run_;  // Of the kubelet that showed `shown_`.
  crypto::Certificate shown_;
  std::string restarted_for_;  // In DER.
};

}  // namespace slipway::node
